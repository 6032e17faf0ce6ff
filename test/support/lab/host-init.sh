#!/bin/bash
# PID 1 of a host: mounts what each boot gets afresh and hands over to systemd.
set -euo pipefail

mount_run() {
  mount -t tmpfs -o mode=755 run run
  mount -t tmpfs tmp tmp
  mkdir -p run/log/journal
  mount --bind var/log/journal run/log/journal
}

# No console, no disks and no kernel log.
mount_dev() {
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
  mount -t proc proc proc
  mount --bind -o ro proc/sys proc/sys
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
  # The kernel's own changes only when the machine reboots.
  cat /proc/sys/kernel/random/uuid >.sysctl/boot_id
  mount --bind -o ro .sysctl/boot_id proc/sys/kernel/random/boot_id
}

mount_sys() {
  local controllers hierarchy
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
cd "$FOLDER/root"
mount_run
mount_dev
mount_proc
mount_sys

touch "$FOLDER/booted"
mkdir -p .old
pivot_root . .old
cd /
umount --lazy /.old
rmdir /.old
mount --make-rshared /
echo ready
exec setpriv --bounding-set="$DROPPED_CAPABILITIES" \
  env -i container=lab /usr/lib/systemd/systemd --unit=multi-user.target >/dev/null
