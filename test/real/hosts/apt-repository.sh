# Makes apt repositories of stand-in packages. It follows stand-ins.sh, in a private root.
# - /srv/debian, which apt is set to trust, and /srv/updates, which has newer packages for later.
# - /srv/v1.NN, flat and signed as pkgs.k8s.io is. The Release.key of 1.32 has expired.
# - /srv/docker, laid out and signed as Docker's is.

# package REPOSITORY NAME VERSION [FIELD...]: packs whatever is in /tmp/tree.
package() {
  mkdir -p /tmp/tree/DEBIAN "/srv/$1"
  printf '%s\n' "Package: $2" "Version: $3" 'Architecture: all' 'Maintainer: nobody' \
    'Description: a stand-in' "${@:4}" >/tmp/tree/DEBIAN/control
  program /tmp/tree/DEBIAN/preinst "$(cut_point "unpack-$2")"
  program /tmp/tree/DEBIAN/postinst "$(cut_point "configure-$2")"
  dpkg-deb --root-owner-group -Znone --build /tmp/tree "/srv/$1"
  rm -r /tmp/tree
}

# runtime WHAT_IT_CALLS_ITSELF CONFIG
runtime() {
  program /tmp/tree/usr/bin/containerd "echo containerd $1 0123abc"
  install -Dm644 <(echo "$2") /tmp/tree/etc/containerd/config.toml
  install -Dm644 <(echo /etc/containerd/config.toml) /tmp/tree/DEBIAN/conffiles
}

# release INDEX: prints a Release file.
release() {
  printf 'Date: %s\nSHA256:\n %s %s %s\n' "$(date -Ru)" "$(sha256sum <"$1" | cut -c 1-64)" "$(wc -c <"$1")" "$1"
}

install -D <(echo mozilla/ISRG_Root_X1.crt) /tmp/tree/etc/ca-certificates.conf
for name in ca-certificates conntrack curl ipset nftables openssl procps socat; do
  package debian "$name" 1
done
package updates nftables 2
program /tmp/tree/usr/sbin/runc true
package debian runc 1
for each in debian:1.7.24 updates:1.7.25; do
  runtime "github.com/containerd/containerd ${each#*:}~ds1" "# Debian's"
  package "${each%:*}" containerd "${each#*:}~ds1-6" 'Depends: runc'
done
. /etc/os-release
for version in 2.2.1 2.3.6 2.4.0; do
  runtime "containerd.io v$version" 'disabled_plugins = ["cri"]'
  program /tmp/tree/usr/sbin/runc true
  package "docker/$ID" containerd.io "$version-1~$VERSION_CODENAME" {Provides,Conflicts,Replaces}': containerd, runc'
done
for version in 1.32.{3,4} 1.33.{3,4,40} 1.36.{3,4} 1.37.0 1.38.0; do
  program /tmp/tree/usr/bin/kubeadm 'touch /etc/kubernetes/kubelet.conf'
  package "v${version%.*}" kubeadm "$version-1.1"
  package "v${version%.*}" kubectl "$version-1.1"
  package "v${version%.*}" kubelet "$version-1.1" 'Depends: kubernetes-cni'
  package "v${version%.*}" kubernetes-cni 1
done
package v1.33 cri-tools 1.33.0-1.1

gpg --batch --passphrase '' --faked-system-time 20200101T000000 --quick-generate-key Release ed25519 sign 1y
gpg --armor --export Release >/srv/Expired.key
gpg --batch --quick-set-expire "$(gpg --with-colons --list-keys Release | grep -m1 ^fpr | cut -d: -f10)" never
for key in Docker Other; do gpg --batch --passphrase '' --quick-generate-key $key ed25519; done
gpg --armor --export Other >/srv/Other.key

for folder in /srv/{debian,updates,v1.*}; do
  cd "$folder"
  dpkg-scanpackages --multiversion . >Packages
  release Packages | gpg --local-user Release --clearsign >InRelease
  gpg --armor --export Release >Release.key
done
cp /srv/Expired.key /srv/v1.32/Release.key

cd "/srv/docker/$ID"
gpg --armor --export Docker >gpg
index=stable/binary-$(dpkg --print-architecture)/Packages
dpkg-scanpackages --multiversion . | install -Dm644 /dev/stdin "dists/$VERSION_CODENAME/$index"
cd "dists/$VERSION_CODENAME"
release "$index" | gpg --local-user Docker --clearsign >InRelease

mkdir -p /etc/apt/{apt.conf,preferences,sources.list}.d /var/{cache,lib,log}/apt /var/lib/dpkg
touch /var/lib/dpkg/status
echo 'deb [trusted=yes] file:/srv/debian /' >/etc/apt/sources.list
echo 'APT::Sandbox::User "root";' >/etc/apt/apt.conf
