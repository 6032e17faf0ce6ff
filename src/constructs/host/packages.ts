import { ErrorContext, requireMatch } from '../../core/errors';
import { shellWord, shellWords } from '../../core/shell';
import { requirePublicUrl } from '../../core/url';
import { Version } from '../../core/version';
import { HOST_PATH } from '../../model/host-paths';
import { FileSpec } from '../../synth/host/host';
import { HostOptions } from '../../synth/host/options';
import { BootstrapStep, hostScript } from '../../synth/host/script';

const KEY = '/etc/apt/keyrings/kubernetes.asc';

/** Installs packages on a new host. On one that runs, only an upgrade plan may move them. */
export function packageSetup(
  place: ErrorContext,
  options: HostOptions,
  version: Version,
  isNode: boolean,
): { files: FileSpec[]; steps: BootstrapStep[] } {
  const official = `https://pkgs.k8s.io/core:/stable:/v1.${version.minor}/deb/`;
  const repository = requirePublicUrl(
    place,
    'hosts.aptRepository',
    options.aptRepository ?? official,
  ).replace(/\/?$/, '/');
  const keyUrl = requirePublicUrl(
    place,
    'hosts.aptKeyUrl',
    options.aptKeyUrl ?? `${repository}Release.key`,
  );
  const remedy = 'Use the name of an apt package, with an optional "=version".';
  const others = [
    options.containerdPackage ?? 'containerd',
    ...['ca-certificates', 'curl', 'nftables', 'procps'],
    ...(isNode ? ['conntrack', 'openssl'] : []),
    ...(options.extraPackages ?? []),
  ].map((name) =>
    requireMatch(place, 'a package', name, /^[a-z0-9][a-z0-9.+-]*(=[\w.:~+*-]+)?$/, remedy),
  );

  const script = `
export DEBIAN_FRONTEND=noninteractive
# The config files that are here already are the wanted ones.
install_packages() {
  apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=120 -o Dpkg::Options::=--force-confold "$@"
}
sources=/etc/apt/sources.list.d/kubernetes.list

if (($# == 0)); then
  set -- ${isNode ? 'kubeadm kubelet kubectl' : 'kubelet'}
  rm -f "$sources"
  apt-get update
  install_packages ${shellWords(others)}
fi

mkdir -p /etc/apt/keyrings
rm -f ${KEY}.new
/usr/lib/apt/apt-helper download-file ${shellWord(keyUrl)} ${KEY}.new
install -m 0644 ${KEY}.new ${KEY}
rm ${KEY}.new
echo 'deb [signed-by=${KEY}] ${repository} /' >"$sources"
apt-get update
install_packages --allow-downgrades --allow-change-held-packages "\${@/%/=${version.text.replace('-', '~')}-*}"
apt-mark hold "$@"`;
  const purpose = `Installs and holds the named Kubernetes packages at ${version.text}, or all that this host needs.`;
  const body = `
[[ ! -e $STATE/packages.done && ! -e /etc/kubernetes/kubelet.conf ]] || return 0
retry "install the packages" ${HOST_PATH.installPackages}
touch "$STATE/packages.done"`;
  return {
    files: [
      { path: HOST_PATH.installPackages, mode: '0755', content: hostScript(purpose, script) },
    ],
    steps: [{ phase: 'packages', name: 'install_packages', body }],
  };
}
