#!/bin/bash
# Makes two apt repositories of empty stand-in packages: /srv/debian, which apt is set to trust, and
# /srv/kubernetes, which is flat and signed as pkgs.k8s.io is. Run it only in a private root.
set -euo pipefail

# package REPOSITORY NAME VERSION [FILE TEXT]
package() {
  local tree=/tmp/$2-$3
  mkdir -p "$tree/DEBIAN" "/srv/$1"
  printf '%s\n' "Package: $2" "Version: $3" 'Architecture: all' 'Maintainer: nobody' \
    'Description: a stand-in' >"$tree/DEBIAN/control"
  if (($# > 3)); then
    install -D -m 0644 <(echo "$5") "$tree$4"
    [[ $4 != */bin/* ]] || chmod +x "$tree$4"
    [[ $4 != /etc/* ]] || echo "$4" >"$tree/DEBIAN/conffiles"
  fi
  dpkg-deb --root-owner-group -Znone --build "$tree" "/srv/$1"
}

for name in ca-certificates conntrack curl nftables openssl procps socat; do
  package debian "$name" 1
done
package debian containerd 1 /etc/containerd/config.toml "# the package's own"
for version in 1.33.3-1.1 1.33.4-1.1 1.33.40-1.1; do
  package kubernetes kubeadm $version /usr/bin/kubeadm $'#!/bin/sh\ntouch /etc/kubernetes/kubelet.conf'
  package kubernetes kubectl $version
  package kubernetes kubelet $version /usr/lib/systemd/system/kubelet.service $'[Install]\nWantedBy=multi-user.target'
done

for repository in debian kubernetes; do
  cd "/srv/$repository"
  dpkg-scanpackages --multiversion . >Packages
  printf 'Date: %s\nSHA256:\n %s %s Packages\n' "$(date -Ru)" \
    "$(sha256sum <Packages | cut -c 1-64)" "$(wc -c <Packages)" >Release
done
for key in Release Other; do
  gpg --batch --passphrase '' --quick-generate-key $key ed25519
  gpg --armor --export $key >$key.key
done
gpg --local-user Release --clearsign --output InRelease Release

mkdir -p /etc/apt/{apt.conf,preferences,sources.list}.d /var/{cache,lib,log}/apt /var/lib/dpkg
touch /var/lib/dpkg/status
echo 'deb [trusted=yes] file:/srv/debian /' >/etc/apt/sources.list
echo 'APT::Sandbox::User "root";' >/etc/apt/apt.conf
