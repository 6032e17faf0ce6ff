#!/bin/bash
# Builds a host's files in memory, and boots it again and again while $FOLDER/power exists.
# This script's mount namespace holds the files, so they outlive a boot and go when it ends.
set -euo pipefail
here=${0%/*}

read_only() { mkdir -p "$2" && mount --bind -o ro "$1" "$2"; }

build_root() {
  mkdir -p etc/systemd/system dev home mnt opt proc root run srv sys tmp usr var
  mkdir -p .sysctl .usr/{upper,work}
  ln -s usr/{bin,sbin,lib,lib64} .
  mount -t overlay -o "lowerdir=$PACKAGES/usr:/usr,upperdir=$PWD/.usr/upper,workdir=$PWD/.usr/work" usr usr
  mount -t tmpfs -o mode=755 local usr/local
  # In memory, so that a busy disk cannot stall etcd. Only the logs outlive the host.
  mount -t tmpfs -o mode=755,size=8g var var
  mkdir -p usr/lib/modules usr/local/{bin,sbin} var/{lib,log,tmp} "$FOLDER/log/journal"
  chmod 1777 var/tmp
  mount --bind "$FOLDER/log" var/log
  ln -sfn /run var/run
  rm -f usr/bin/{etcd,etcdctl,etcdutl,crictl,kubeadm,kubelet,kubectl}
  read_only "$PACKAGES/usr/lib/cni" opt/cni/bin
  read_only /etc/alternatives etc/alternatives
  read_only "$CACHE" opt/lab

  cp -L /etc/{protocols,services,ld.so.cache,os-release} etc/
  printf '127.0.0.1 localhost\n%s %s\n' "$ADDRESS" "$NAME" >etc/hosts
  echo "$NAME" >etc/hostname
  tr -d - </proc/sys/kernel/random/uuid >etc/machine-id
  touch etc/resolv.conf etc/fstab
}

# Only our own units: the machine's would set sysctls, load modules and start udev and gettys.
install_units() {
  local hidden target
  for hidden in systemd/system systemd/system-generators sysctl.d modules-load.d; do
    [[ ! -d usr/lib/$hidden ]] || mount -t tmpfs -o mode=755 none "usr/lib/$hidden"
  done
  cp -r "$here"/units/. usr/lib/systemd/system/
  for target in basic local-fs network network-online network-pre paths shutdown sockets sysinit timers; do
    printf '[Unit]\nDescription=%s\n' "$target" >"usr/lib/systemd/system/$target.target"
  done
  printf '[Journal]\nReadKMsg=no\nAudit=\nStorage=volatile\nRateLimitBurst=0\n' >etc/systemd/journald.conf
  # The last step of a reboot. The real one would sync the machine's disks and call reboot(2).
  rm usr/lib/systemd/systemd-shutdown
  printf '#!/bin/sh\n' >usr/lib/systemd/systemd-shutdown
  chmod 755 usr/lib/systemd/systemd-shutdown
}

add_users() {
  cat >etc/passwd <<END
root:x:0:0::/root:/bin/bash
sshd:x:100:65534::/run/sshd:/bin/false
admin:x:1000:1000::/home/admin:/bin/sh
nobody:x:65534:65534::/nonexistent:/bin/false
END
  printf '%s\n' root:x:0: adm:x:4: tty:x:5: admin:x:1000: nogroup:x:65534: >etc/group
  printf '%s:*:::::::\n' root sshd admin nobody >etc/shadow
  chmod 600 etc/shadow
  install -D -m 600 "$OPERATOR_KEY" root/.ssh/authorized_keys
  install -D -m 600 "$OPERATOR_KEY" home/admin/.ssh/authorized_keys
  chown -R 1000:1000 home/admin
}

configure_sudo() {
  mkdir etc/{pam.d,sudoers.d}
  cp "$PACKAGES/etc/sudoers" etc/
  echo 'admin ALL=(ALL:ALL) NOPASSWD: ALL' >etc/sudoers.d/admin
  chmod 440 etc/sudoers etc/sudoers.d/admin
  printf '%s required pam_unix.so\n' auth account password session >etc/pam.d/other
}

configure_sshd() {
  install -D -m 600 "$HOST_KEY" etc/ssh/ssh_host_ed25519_key
  cp "$HOST_KEY.pub" etc/ssh/ssh_host_ed25519_key.pub
  cat >etc/ssh/sshd_config <<END
Port 22
Port 2222
HostKey /etc/ssh/ssh_host_ed25519_key
AuthenticationMethods publickey
AllowTcpForwarding yes
MaxSessions 64
MaxStartups 64
PrintMotd no
PrintLastLog no
Subsystem sftp internal-sftp
END
}

# A boot must not find the last one's slices and pods. A cgroup that is still busy does no harm.
empty_cgroups() {
  local controllers path hierarchy
  while IFS=: read -r _ controllers path; do
    hierarchy=${controllers#name=}
    [[ $path == */"$CGROUP" ]] || continue
    find "/sys/fs/cgroup/${hierarchy:-unified}$path" -mindepth 1 -type d -delete || true
  done </proc/self/cgroup
}

mount -t tmpfs -o mode=755 root "$FOLDER/root"
cd "$FOLDER/root"
build_root
install_units
add_users
configure_sudo
configure_sshd
# A new namespace may inherit these, and turning them on is the bootstrap script's job.
# The namespace outlives a boot, so they then stay on.
sysctl -qw net.ipv4.ip_forward=0 net.bridge.bridge-nf-call-iptables=0

while [[ -e $FOLDER/power ]]; do
  unshare --mount --uts --ipc --cgroup --pid --fork bash "$here/host-init.sh" || true
  # Fails, and so ends the loop, if the boot did not get as far as systemd.
  rm "$FOLDER/booted"
  empty_cgroups
done
