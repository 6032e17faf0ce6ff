import { MARKER } from '../../core/marker';
import { shellWord, shellWords } from '../../core/shell';
import { requirePublicUrl } from '../../core/url';
import { BootstrapStep } from '../../synth/host/script';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { IS_INSTALLED, whenContainerdIsDue } from './containerd-package';
import { OsFamily, PinnedContainerd } from './os-family';

/**
 * User data has no room for comments, so they are here.
 *
 * - `add_source NAME URL KEY_URL PACKAGES` hides those packages from any other use of dnf, which is
 *   how upstream holds them.
 * - `install_exactly SOURCE VERSION PACKAGE...`: an interrupted upgrade leaves rpm's database with
 *   both versions, and dnf takes that for done.
 * - `install_missing PACKAGE...`: dnf would upgrade one that is there, and curl-minimal excludes curl.
 */
const PREAMBLE = `
command -v dnf >/dev/null || { echo "hosts.os is rhel, but this host has no dnf" >&2; exit 1; }
dnf_install() { dnf install -y --setopt=install_weak_deps=False "$@"; }
add_source() {
  printf '%s\\n' "[$1]" "name=$1" "baseurl=$2" gpgcheck=1 "gpgkey=$3" "exclude=$4" >"/etc/yum.repos.d/$1.repo"
}
install_exactly() {
  local packages=("\${@:3}")
  dnf_install --refresh --disableexcludes="$1" "\${packages[@]/%/-$2}" || return
  rpm -q "\${packages[@]}" | sed "/-$2-/d" | xargs -r rpm -e
}
install_missing() {
  local name missing=()
  for name; do rpm -q --quiet --whatprovides "$name" || missing+=("$name"); done
  ((\${#missing[@]} == 0)) || dnf_install "\${missing[@]}"
}
`;

const PERMISSIVE_SELINUX: BootstrapStep = {
  phase: 'kernel',
  name: 'make_selinux_permissive',
  body: `
[[ ! -e /etc/selinux/config ]] || sed -i 's/^SELINUX=enforcing/SELINUX=permissive/' /etc/selinux/config
! selinuxenabled 2>/dev/null || setenforce 0`,
};

/** It rejects the cluster's ports and what pods forward, and no other nftables table can undo that. */
const NO_FIREWALLD: BootstrapStep = {
  phase: 'kernel',
  name: 'turn_firewalld_off',
  body: '[[ ! -e /usr/lib/systemd/system/firewalld.service ]] || systemctl disable --now firewalld.service',
};

const UNMANAGED = '/etc/NetworkManager/conf.d/kubernetes.conf';
const CLUSTER_INTERFACES = ['cali*', 'tunl*', 'vxlan*.calico', 'kube-ipvs0', 'nodelocaldns'];

const RELOAD_NETWORK_MANAGER: BootstrapStep = {
  phase: 'kernel',
  name: 'reload_network_manager',
  reads: [UNMANAGED],
  body: `
systemctl is-active --quiet NetworkManager.service || return 0
on_change network-manager ${UNMANAGED} -- systemctl reload NetworkManager.service`,
};

/** Rocky and Alma, with dnf 4. */
export const RHEL: OsFamily = {
  packagePattern: /^[A-Za-z0-9][\w.+-]*(=[\w.:~+*-]+)?$/,
  hasContainerd: false,

  packages: (isNode) => [
    ...['ca-certificates', 'curl', 'nftables', 'procps-ng', 'tar'],
    ...(isNode ? ['conntrack-tools', 'openssl'] : []),
  ],

  repository(place, { options, version }) {
    const url =
      options.rpmRepository ?? `https://pkgs.k8s.io/core:/stable:/v1.${version.minor}/rpm/`;
    return requirePublicUrl(place, 'hosts.rpmRepository', url).replace(/\/?$/, '/');
  },

  installScript(place, needs, { kubernetes, others, containerd }) {
    const { options, version } = needs;
    const repository = this.repository(place, needs);
    const keyUrl = requirePublicUrl(
      place,
      'hosts.rpmKeyUrl',
      options.rpmKeyUrl ?? `${repository}repodata/repomd.xml.key`,
    );
    const versioned = others.filter((name) => name.includes('='));
    const unversioned = others.filter((name) => !name.includes('='));
    const rest = [
      `set -- ${kubernetes.join(' ')}`,
      `install_missing ${shellWords(unversioned)}`,
      ...(versioned.length > 0
        ? [`dnf_install ${shellWords(versioned.map((name) => name.replace('=', '-')))}`]
        : []),
      ...(containerd === 'distribution' ? [`${IS_INSTALLED} || dnf_install containerd`] : []),
      // The cloud images of version 10 leave out modules that kube-proxy and the CNIs need.
      'modinfo br_netfilter xt_conntrack &>/dev/null || dnf_install "kernel-modules-extra-$(uname -r)"',
    ];
    // crictl is only for people, and a mirror may lack it.
    return `${PREAMBLE}
add_source kubernetes ${shellWords([repository, keyUrl])} 'kubelet kubeadm kubectl cri-tools kubernetes-cni'
${typeof containerd === 'object' ? containerdInstall(containerd) : ''}if (($# == 0)); then
  ${rest.join('\n  ')}
fi
install_exactly kubernetes ${version.text.replace('-', '~')} "$@" ||
{ echo "if the key is wrong or has expired, set hosts.rpmKeyUrl" >&2; exit 1; }
dnf_install --best --disableexcludes=kubernetes cri-tools || true`;
  },

  settings({ options, isNode }) {
    const unmanaged = CLUSTER_INTERFACES.map((name) => `interface-name:${name}`).join(';');
    const content = `${MARKER}\n[keyfile]\nunmanaged-devices+=${unmanaged}\n`;
    return {
      files: isNode ? [{ path: UNMANAGED, content }] : [],
      steps: [
        ...(options.keepSelinux ? [] : [PERMISSIVE_SELINUX]),
        ...(options.keepFirewalld ? [] : [NO_FIREWALLD]),
        ...(isNode ? [RELOAD_NETWORK_MANAGER] : []),
      ],
    };
  },
};

/**
 * The package's config turns CRI off, but rpm leaves any that is there. A source that does not work
 * goes again, since it would stop every other use of dnf. dnf fills in the URL's variables.
 */
function containerdInstall(containerd: PinnedContainerd): string {
  const { version, repository, keyUrl = `${repository}/centos/gpg` } = containerd;
  const url = `${shellWord(repository)}/centos/\\$releasever/\\$basearch/stable`;
  const config = DEFAULT_PATH.containerdConfig;
  return whenContainerdIsDue(
    containerd,
    `
add_source containerd.io ${url} ${shellWord(keyUrl)} containerd.io
trap 'rm -f /etc/yum.repos.d/containerd.io.repo' EXIT
dnf_install --refresh --downloadonly --disableexcludes=containerd.io containerd.io-${version} ||
{ echo "check hosts.containerdRepository and hosts.containerdKeyUrl" >&2; exit 1; }`,
    `
[[ -e ${config} ]] || install -Dm644 /dev/null ${config}
install_exactly containerd.io ${version} containerd.io
trap - EXIT`,
  );
}
