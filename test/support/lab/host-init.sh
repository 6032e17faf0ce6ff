#!/bin/bash
# PID 1 of a host: builds a root in memory and hands over to systemd. See host.ts for the variables.
set -euo pipefail
here=${0%/*}

read_only() { mkdir -p "$2" && mount --bind -o ro "$1" "$2"; }

build_root() {
  mkdir -p etc/systemd/system home mnt opt root run srv tmp usr var .usr/{upper,work}
  chmod 1777 tmp
  ln -s usr/{bin,sbin,lib,lib64} .
  mount -t overlay -o "lowerdir=$PACKAGES/usr:/usr,upperdir=$PWD/.usr/upper,workdir=$PWD/.usr/work" usr usr
  mount -t tmpfs -o mode=755 local usr/local
  mount -t tmpfs -o mode=755 run run
  # In memory, so that a busy disk cannot stall etcd. Only the logs outlive the host.
  mount -t tmpfs -o mode=755,size=8g var var
  mkdir -p usr/lib/modules usr/local/{bin,sbin} var/{lib,log,tmp} "$FOLDER/log/journal"
  mount --bind "$FOLDER/log" var/log
  ln -sfn /run var/run
  rm -f usr/bin/{etcd,etcdctl,etcdutl,crictl,kubeadm,kubelet,kubectl}
  read_only "$PACKAGES/usr/lib/cni" opt/cni/bin
  read_only /etc/alternatives etc/alternatives
  read_only "$CACHE" opt/lab

  cp -L /etc/{protocols,services,ld.so.cache,os-release} etc/
  printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/nonexistent:/bin/false >etc/passwd
  printf '%s\n' root:x:0: adm:x:4: nogroup:x:65534: >etc/group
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
  mkdir -p run/log/journal
  mount --bind var/log/journal run/log/journal
}

# No console, no disks and no kernel log.
mount_dev() {
  mkdir dev
  mount -t tmpfs -o mode=755 dev dev
  cp -a /dev/{null,zero,full,random,urandom,tty} dev/
  mkdir dev/{pts,shm}
  mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
  ln -s pts/ptmx dev/ptmx
  ln -s null dev/kmsg
  ln -s /proc/self/fd dev/fd
  ln -s fd/0 dev/stdin
  ln -s fd/1 dev/stdout
  ln -s fd/2 dev/stderr
}

# Only the network sysctls belong to this host. The six others that the kubelet sets are plain files.
mount_proc() {
  local setting file
  mkdir proc .sysctl
  mount -t proc proc proc
  read_only proc/sys proc/sys
  mount --bind /proc/sys/net proc/sys/net
  [[ ! -e proc/sysrq-trigger ]] || mount --bind -o ro proc/sysrq-trigger proc/sysrq-trigger
  # The machine's swap is not this host's to find or to turn off.
  head -n 1 /proc/swaps >.sysctl/swaps
  mount --bind .sysctl/swaps proc/swaps
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=.sysctl/$(basename "${setting%=*}")
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "proc/sys/${setting%=*}"
  done
  # A new namespace may inherit these, and turning them on is the bootstrap script's job.
  sysctl -qw net.ipv4.ip_forward=0 net.bridge.bridge-nf-call-iptables=0
}

mount_sys() {
  local controllers hierarchy
  mkdir sys
  mount -t sysfs -o ro sysfs sys
  mount -t tmpfs -o mode=755 cgroup sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    hierarchy=${controllers#name=}
    mkdir "sys/fs/cgroup/${hierarchy:-unified}"
    case $controllers in
      '') mount -t cgroup2 cgroup2 sys/fs/cgroup/unified ;;
      name=*) mount -t cgroup -o "none,$controllers" cgroup "sys/fs/cgroup/$hierarchy" ;;
      *) mount -t cgroup -o "$controllers" cgroup "sys/fs/cgroup/$hierarchy" ;;
    esac
  done </proc/self/cgroup
}

hostname "$NAME"
mount -t tmpfs -o mode=755 root "$FOLDER/root"
cd "$FOLDER/root"
build_root
install_units
mount_dev
mount_proc
mount_sys

mkdir .old
pivot_root . .old
cd /
umount --lazy /.old
rmdir /.old
mount --make-rshared /
echo ready
exec setpriv --bounding-set="$DROPPED_CAPABILITIES" \
  env -i container=lab /usr/lib/systemd/systemd --unit=multi-user.target >/dev/null
