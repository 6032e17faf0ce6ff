# Makes RPM repositories of stand-in packages. It follows stand-ins.sh, in a private root.
# - /srv/base, which dnf is set to trust.
# - /srv/v1.NN and /srv/docker, whose packages are signed, laid out as pkgs.k8s.io and Docker's are.

# package REPOSITORY NAME VERSION [FIELD...]: packs whatever is in /tmp/tree.
package() {
  mkdir -p /tmp/tree "/srv/$1"
  cat >/tmp/spec <<END
$(printf '%s\n' "Name: $2" "Version: $3" 'Release: 1.1' 'Summary: a stand-in' 'License: none' \
    'BuildArch: noarch' 'AutoReqProv: no' "${@:4}")
%description
%install
cp -a /tmp/tree/. %{buildroot}
%post
$(cut_point "$2")
%files
$(find /tmp/tree -type f -printf '/%P\n' | sed 's|^/etc|%config(noreplace) &|')
END
  rpmbuild --quiet -bb --define "_rpmdir /srv/$1" --define '__os_install_post %{nil}' /tmp/spec
  rm -r /tmp/tree
}

# sign REPOSITORY KEY
sign() { rpmsign --addsign --define "_gpg_name $2" --define '__gpg /usr/bin/gpg' "/srv/$1"/noarch/*.rpm; }

mkdir -p /var/tmp /etc/{dnf/vars,yum.repos.d}
for key in Release Docker Other; do gpg --batch --passphrase '' --quick-generate-key $key rsa2048; done
gpg --armor --export Other | install -Dm644 /dev/stdin /srv/Other.key

package base bash 1 'Provides: /bin/sh'
package base curl-minimal 1 'Provides: curl' 'Conflicts: curl'
for name in ca-certificates conntrack-tools container-selinux curl nftables openssl procps-ng socat tar; do
  package base "$name" 1
done
package base nftables 2
package base socat 2
package base kernel-modules-extra 6.12.0
createrepo_c --quiet /srv/base

for version in 1.36.{3,4,40} 1.37.0; do
  program /tmp/tree/usr/bin/kubeadm 'touch /etc/kubernetes/kubelet.conf'
  package "v${version%.*}" kubeadm "$version"
  package "v${version%.*}" kubectl "$version"
  program /tmp/tree/usr/bin/kubelet "echo $version"
  package "v${version%.*}" kubelet "$version" 'Requires: kubernetes-cni'
done
for minor in v1.36 v1.37; do
  package $minor kubernetes-cni 1
  package $minor cri-tools "${minor#v}.0"
  sign $minor Release
  createrepo_c --quiet /srv/$minor
  gpg --armor --export Release >/srv/$minor/repodata/repomd.xml.key
done

docker=docker/centos/9/$(uname -m)/stable
for version in 2.3.6 2.4.0; do
  program /tmp/tree/usr/bin/containerd "echo containerd containerd.io v$version 0123abc"
  install -Dm644 <(echo 'disabled_plugins = ["cri"]') /tmp/tree/etc/containerd/config.toml
  package "$docker" containerd.io $version 'Requires: container-selinux'
done
sign "$docker" Docker
createrepo_c --quiet "/srv/$docker"
gpg --armor --export Docker >/srv/docker/centos/gpg

# As on Rocky 9, but for the kernel, which lacks modules as that of version 10 does.
echo 9 >/etc/dnf/vars/releasever
printf '%s\n' '[main]' gpgcheck=1 best=True skip_if_unavailable=False >/etc/dnf/dnf.conf
printf '%s\n' '[base]' name=base baseurl=file:///srv/base gpgcheck=0 >/etc/yum.repos.d/base.repo
dnf install -y bash curl-minimal nftables-1
program /usr/local/bin/modinfo 'rpm -q kernel-modules-extra'
program /usr/local/bin/uname 'echo 6.12.0-1.1.noarch'
