#!/bin/bash
# debian.sh OUT MIRROR: installs Debian 13 with no runtime and no Kubernetes in OUT/root.
# OUT/debs gets the packages that the package step may ask of Debian.
set -euo pipefail
out=$1 mirror=$2

# With ifupdown, the kernel itself handles router advertisements.
installed=(linux-image-cloud-amd64 systemd-sysv udev kmod dbus apparmor e2fsprogs
  cloud-init ifupdown iproute2 openssh-server ca-certificates curl)
offered=(containerd nftables iptables conntrack procps openssl ipset)

mkdir -p "$out/debs"
# shellcheck disable=SC2016 # mmdebstrap gives each hook the root as $1.
unshare --mount mmdebstrap --quiet --mode=root --variant=apt --include="${installed[*]}" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
  --customize-hook='chroot "$1" apt-get clean' \
  --customize-hook="chroot \"\$1\" apt-get install --yes --download-only --no-install-recommends ${offered[*]}" \
  --customize-hook="sync-out /var/cache/apt/archives $out/debs" \
  trixie "$out/root" "deb $mirror trixie main"
# A power cut must meet dpkg's usual care.
rm "$out/root/etc/dpkg/dpkg.cfg.d/99mmdebstrap"
