#!/bin/bash
# repositories.sh OUT DEBIAN VERSION KUBERNETES_BIN KUBECTL CNI_BIN CONTAINERD_2
# Makes three apt repositories: OUT/debian, and the signed stand-ins OUT/kubernetes and OUT/docker.
# Nothing is compressed, and there is one checksum, since a guest is slow at both.
set -euo pipefail
out=$1 debian=$2 version=$3 kubernetes=$4 kubectl=$5 cni=$6 containerd=$7
units=$(dirname "$0")/../lab/units
work=$(mktemp -d)
export GNUPGHOME=$work
trap 'gpgconf --kill all; rm -rf "$work"' EXIT

# add PACKAGE FOLDER FILE...
add() { install -D -t "$work/$1/$2" "${@:3}"; }

# pack PACKAGE VERSION REPOSITORY [FIELD...]
pack() {
  printf '%s\n' "Package: $1" "Version: $2" 'Architecture: amd64' 'Maintainer: nobody' "${@:4}" \
    'Description: a stand-in' | install -D -m 0644 /dev/stdin "$work/$1/DEBIAN/control"
  mkdir -p "$out/$3"
  dpkg-deb --root-owner-group -Znone --build "$work/$1" "$out/$3"
}

# sign PACKAGES [FIELD...]: writes InRelease in the current folder.
sign() {
  printf '%s\n' "${@:2}" "Date: $(date -Ru)" 'SHA256:' \
    " $(sha256sum <"$1" | cut -c 1-64) $(wc -c <"$1") $1" | gpg --clearsign --output InRelease
}

gpg --batch --passphrase '' --quick-generate-key vm ed25519 sign never

mkdir "$out/debian"
for deb in "$debian"/debs/*.deb; do
  dpkg-deb --raw-extract "$deb" "$work/deb"
  dpkg-deb -Znone --build "$work/deb" "$out/debian"
  rm -r "$work/deb"
done
(cd "$out/debian" && dpkg-scanpackages --hash sha256 . >Packages)

add kubelet usr/bin "$kubernetes/kubelet"
add kubelet usr/lib/systemd/system -m 0644 "$units/kubelet.service"
mkdir -p "$work"/kubelet/{etc/kubernetes/manifests,var/lib/kubelet}
pack kubelet "$version-1.1" kubernetes 'Depends: iptables, kubernetes-cni'
add kubeadm usr/bin "$kubernetes/kubeadm"
add kubeadm usr/lib/systemd/system/kubelet.service.d -m 0644 "$units"/kubelet.service.d/*
pack kubeadm "$version-1.1" kubernetes
add kubectl usr/bin "$kubectl"
pack kubectl "$version-1.1" kubernetes
add kubernetes-cni opt/cni/bin "$cni"/{bridge,host-local,loopback}
pack kubernetes-cni 1.1.1-1.1 kubernetes
pack cri-tools "${version%.*}.0-1.1" kubernetes
(
  cd "$out/kubernetes"
  dpkg-scanpackages --hash sha256 . >Packages
  sign Packages
  gpg --armor --export >Release.key
)

# As Docker's package does, this one brings runc and a config that turns CRI off.
add containerd.io usr/bin "$containerd"/usr/bin/{containerd,containerd-shim-runc-v2,ctr} "$containerd/usr/sbin/runc"
add containerd.io usr/lib/systemd/system -m 0644 "$containerd/usr/lib/systemd/system/containerd.service"
install -D -m 0644 <(echo 'disabled_plugins = ["cri"]') "$work/containerd.io/etc/containerd/config.toml"
install -D -m 0644 <(echo /etc/containerd/config.toml) "$work/containerd.io/DEBIAN/conffiles"
release=$(grep -oPm 1 '^containerd \(\K[\d.]+' <(zcat "$containerd/usr/share/doc/containerd/changelog.Debian.gz"))
echo "$release" >"$out/containerd-version"
pack containerd.io "$release-1~debian.13~trixie" docker/debian/pool 'Depends: libseccomp2' \
  'Conflicts: containerd, runc' 'Provides: containerd, runc'
cd "$out/docker/debian"
gpg --armor --output gpg --export
mkdir -p dists/trixie/stable/binary-amd64
dpkg-scanpackages --hash sha256 pool >dists/trixie/stable/binary-amd64/Packages
cd dists/trixie
sign stable/binary-amd64/Packages 'Suite: trixie' 'Components: stable' 'Architectures: amd64'
