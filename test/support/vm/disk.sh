#!/bin/bash
# disk.sh OUT DEBIAN BUSYBOX: makes the disk, kernel and ssh keys of a blank guest from the tree of debian.sh.
set -euo pipefail
out=$1 root=$1/root busybox=$3
cp -a "$2/root" "$root"
put() { printf '%s\n' "${@:2}" | install -D -m 0644 /dev/stdin "$root$1"; }

ssh-keygen -q -t ed25519 -N '' -C vm -f "$out/operator-key"
ssh-keygen -q -t ed25519 -N '' -C vm -f "$out/host-key"
rm "$root"/etc/ssh/ssh_host_*
install -m 0600 "$out/host-key" "$root/etc/ssh/ssh_host_ed25519_key"
install -D -m 0600 "$out/operator-key.pub" "$root/root/.ssh/authorized_keys"
put /etc/ssh/sshd_config.d/vm.conf 'HostKey /etc/ssh/ssh_host_ed25519_key'

put /etc/apt/sources.list 'deb [trusted=yes] http://10.77.0.1/debian ./'
put /etc/hosts '127.0.0.1 localhost' '::1 localhost'
put /etc/resolv.conf 'nameserver 10.77.0.1'
put /etc/fstab '/dev/vda / ext4 defaults 0 0' '/swapfile none swap sw 0 0'
put /etc/cloud/cloud.cfg.d/99-vm.cfg 'datasource_list: [NoCloud]' 'disable_root: false' 'users: []' \
  'ssh_deletekeys: false' 'ssh_genkeytypes: [ed25519]' 'ssh_publish_hostkeys: {enabled: false}' \
  'ssh: {emit_keys_to_console: false}' 'no_ssh_fingerprints: true' 'locale: false' \
  "growpart: {mode: 'off'}" 'resize_rootfs: false' 'apt: {preserve_sources_list: true}'
# A container that ignores SIGTERM would hold up a reboot for 90 s.
put /etc/systemd/system.conf.d/vm.conf '[Manager]' 'DefaultTimeoutStopSec=10'
# Not zeros, which mke2fs turns into holes that swapon refuses.
head -c 16M /dev/urandom | install -m 0600 /dev/stdin "$root/swapfile"
mkswap --quiet "$root/swapfile"

# These cost emulated time and show nothing: the profiles of desktop programs, and housekeeping.
find "$root/etc/apparmor.d" -maxdepth 1 -type f -delete
rm "$root/usr/lib/systemd/system-generators/systemd-ssh-generator"
systemctl --quiet --root "$root" mask getty.target apt-daily{,-upgrade}.timer dpkg-db-backup.timer \
  e2scrub_{all.timer,reap.service} fstrim.timer ldconfig.service systemd-hwdb-update.service

mv "$root"/boot/vmlinuz-* "$out/vmlinuz"
rm "$root"/boot/initrd.img-*
mke2fs -q -t ext4 -E lazy_itable_init=0 -d "$root" "$out/disk.raw" 16G

# Debian's own initrd starts udev only to load the disk's driver.
mkdir -p "$out"/initrd/{dev,disk}
cd "$out/initrd"
cp "$busybox" .
xz -dc "$root"/usr/lib/modules/*/kernel/drivers/block/virtio_blk.ko.xz >virtio_blk.ko
install /dev/stdin init <<'END'
#!/busybox sh
/busybox insmod /virtio_blk.ko
/busybox mount -t devtmpfs dev /dev
/busybox mount -t ext4 /dev/vda /disk
exec /busybox switch_root /disk /sbin/init
END
find . | ./busybox cpio -o -H newc >"$out/initrd.img"
rm -r "$root" "$out/initrd"
