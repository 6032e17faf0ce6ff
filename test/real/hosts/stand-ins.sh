# What the stand-in packages of both families share. Run it only in a private root.

# program FILE TEXT
program() { install -D <(printf '#!/bin/sh\n%s\n' "$2") "$1"; }

# cut_point NAME: a line for a package's script. Once, if asked to, it kills dpkg or rpm.
cut_point() { echo "if rm /tmp/cut-$1 2>/dev/null; then kill -9 \$PPID; fi"; }

# The machine's own programs must not count as the host's.
rm -f /usr/{bin,sbin}/{containerd,runc,crictl,kubeadm,kubelet,kubectl}
# No systemd runs here, and /sys is an ordinary folder.
program /usr/local/bin/systemctl 'echo "$*" >>/var/log/systemctl'
install -D /dev/null /sys/fs/cgroup/cgroup.controllers
mkdir -p /etc/systemd/system
