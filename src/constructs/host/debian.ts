import { unique } from '../../core/collections';
import { ErrorContext } from '../../core/errors';
import { shellWord, shellWords } from '../../core/shell';
import { requirePublicUrl } from '../../core/url';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { NEWEST_RELEASED_MINOR } from '../../upstream/minors';
import { IS_INSTALLED, whenContainerdIsDue } from './containerd-package';
import { OsFamily, PackageNeeds, PinnedContainerd } from './os-family';

/**
 * User data has no room for comments, so they are here.
 *
 * - `--force-confold`: the config files that are here already are the wanted ones.
 * - `add_source NAME KEY_URL SOURCE` fetches the key every time, since a power cut can leave half of one.
 *   It reads that source alone and strictly: otherwise apt makes do with its last index.
 * - `dpkg --configure` cannot finish a package that is half unpacked, and apt takes it for installed.
 *   So `apt_install` reinstalls those, and their source must be there before it first runs.
 * - Only a host with no CA certificates, and so with none of our packages, installs something earlier.
 *   The bundle would not tell: it may hold nothing but hosts.caCertificates.
 */
const PREAMBLE = `
export DEBIAN_FRONTEND=noninteractive
apt_install() {
  mapfile -t broken < <(dpkg -l | awk '/^[ih](H|.R)/ {print "--reinstall\\n" $2}')
  apt-get install -fy --no-install-recommends -o DPkg::Lock::Timeout=120 -o DPkg::Options::=--force-confold "\${broken[@]}" "$@"
}
add_source() {
  local key=/etc/apt/keyrings/$1.asc list=/etc/apt/sources.list.d/$1.list
  rm -f "$list" "/run/$1.asc"
  /usr/lib/apt/apt-helper download-file "$2" "/run/$1.asc" &&
  install -Dm644 "/run/$1.asc" "$key" &&
  echo "deb [signed-by=$key] $3" >"$list" &&
  apt-get update --no-list-cleanup -o APT::Update::Error-Mode=any -o Dir::Etc::SourceParts=- -o Dir::Etc::SourceList="$list"
}
dpkg --force-confold --configure -a || true
[[ -s /etc/ca-certificates.conf ]] || { apt-get update || true; apt_install ca-certificates; }
`;

const EXACTLY = '--allow-downgrades --allow-change-held-packages';

/** Debian and Ubuntu. */
export const DEBIAN: OsFamily = {
  packagePattern: /^[a-z0-9][a-z0-9.+-]*(=[\w.:~+*-]+)?$/,
  hasContainerd: true,

  packages: (isNode) => [
    ...['ca-certificates', 'curl', 'nftables', 'procps'],
    ...(isNode ? ['conntrack', 'openssl'] : []),
  ],

  repository: kubernetesRepository,

  installScript(place, needs, { kubernetes, others, containerd }) {
    const versioned = others.filter((name) => name.includes('='));
    const unversioned = others.filter((name) => !name.includes('='));
    const rest = [
      // apt does not remove a held package for one that conflicts with it.
      ...(/containerd(?!\.io)/.test(others[0])
        ? ['apt-mark unhold containerd.io 2>/dev/null || true']
        : []),
      ...(versioned.length > 0 ? [`apt_install ${EXACTLY} ${shellWords(versioned)}`] : []),
      // The upgrade of a package may restart its service, and that of nftables drops every rule.
      `apt_install --no-upgrade ${shellWords(unversioned)}`,
      ...(containerd === 'distribution' ? [`${IS_INSTALLED} || apt_install containerd`] : []),
    ];
    // The pins go first: a half-unpacked kubelet would otherwise be repaired with the newest one.
    // crictl is only for people, and a mirror may lack it.
    return `${PREAMBLE}
${kubernetesSource(place, needs)}
${typeof containerd === 'object' ? containerdInstall(containerd) : ''}apt-get update
named=$#
((named)) || set -- ${kubernetes.join(' ')}
apt_install ${EXACTLY} "\${@/%/=${needs.version.text.replace('-', '~')}-*}"
apt-mark hold "$@"
${rest.map((line) => `((named)) || ${line}`).join('\n')}
apt_install --no-remove cri-tools || true`;
  },
};

function kubernetesRepository(place: ErrorContext, { options, version }: PackageNeeds): string {
  const url = options.aptRepository ?? `https://pkgs.k8s.io/core:/stable:/v1.${version.minor}/deb/`;
  return requirePublicUrl(place, 'hosts.aptRepository', url).replace(/\/?$/, '/');
}

function kubernetesSource(place: ErrorContext, needs: PackageNeeds): string {
  const { options, version } = needs;
  const repository = kubernetesRepository(place, needs);
  const keyUrls =
    options.aptKeyUrl === undefined
      ? keysOfMinors(`${repository}Release.key`, version.minor)
      : [requirePublicUrl(place, 'hosts.aptKeyUrl', options.aptKeyUrl)];
  return [
    ...keyUrls.map((url) => `add_source kubernetes ${shellWords([url, `${repository} /`])}`),
    '{ echo "if the key has expired, set hosts.aptKeyUrl" >&2; exit 1; }',
  ].join(' ||\n');
}

/** One key signs every minor, but only the maintained ones serve it with its expiry extended. */
function keysOfMinors(keyUrl: string, minor: number): string[] {
  const newest = Math.max(minor, NEWEST_RELEASED_MINOR);
  return unique([keyUrl, keyUrl.replace(`/v1.${minor}/`, `/v1.${newest}/`)]);
}

/**
 * containerd.io takes the place of the packages containerd and runc. Its config, which arrives only
 * where nobody has written one, turns CRI off. Its source goes again, so that nothing else depends on
 * that repository. Where the host has a source for it, a second one with another key would stop apt.
 */
function containerdInstall(containerd: PinnedContainerd): string {
  const { version, repository, keyUrl } = containerd;
  const folder = `${shellWord(repository)}/"$ID"`;
  const install = `apt_install ${EXACTLY} 'containerd.io=${version}-*'`;
  const list = '/etc/apt/sources.list.d/containerd.io.list';
  return whenContainerdIsDue(
    containerd,
    `
# shellcheck source=/dev/null
. /etc/os-release
rm -f ${list}
trap 'rm -f ${list}' EXIT
[[ $(apt-get indextargets --no-release-info) == *${folder}/* ]] ||
add_source containerd.io ${keyUrl ? shellWord(keyUrl) : `${folder}/gpg`} ${shellWord(repository)}/"$ID $VERSION_CODENAME stable" ||
{ echo "check hosts.containerdRepository and hosts.containerdKeyUrl" >&2; exit 1; }
apt-get update
${install} --download-only`,
    `
${install}
sed -i '/^disabled_plugins = ."cri".$/d' ${DEFAULT_PATH.containerdConfig}
apt-mark hold containerd.io
rm -f ${list}`,
  );
}
