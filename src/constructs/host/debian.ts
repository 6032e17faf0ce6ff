import { requireMatch } from '../../core/errors';
import { shellWord, shellWords } from '../../core/shell';
import { requirePublicUrl } from '../../core/url';
import { OsFamily } from './os-family';

const KEY = '/etc/apt/keyrings/kubernetes.asc';

/** Debian and Ubuntu. */
export const DEBIAN: OsFamily = {
  packages(place, { options, isNode }) {
    const remedy = 'Use the name of an apt package, with an optional "=version".';
    return [
      options.containerdPackage ?? 'containerd',
      ...['ca-certificates', 'curl', 'nftables', 'procps'],
      ...(isNode ? ['conntrack', 'openssl'] : []),
      ...(options.extraPackages ?? []),
    ].map((name) =>
      requireMatch(place, 'a package', name, /^[a-z0-9][a-z0-9.+-]*(=[\w.:~+*-]+)?$/, remedy),
    );
  },

  installScript(place, { options, version }, kubernetes, others) {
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
    return `
export DEBIAN_FRONTEND=noninteractive
# The config files that are here already are the wanted ones.
install_packages() {
  apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=120 -o Dpkg::Options::=--force-confold "$@"
}
sources=/etc/apt/sources.list.d/kubernetes.list

if (($# == 0)); then
  set -- ${kubernetes.join(' ')}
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
  },
};
