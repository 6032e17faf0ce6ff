import { ErrorContext, requireMatch } from '../../core/errors';
import { HOST_PATH } from '../../model/host-paths';
import { PackageRecord } from '../../model/record';
import { ANY_CONTAINERD } from '../../model/runtime';
import { HostSetup } from '../../synth/host/draft';
import { BootstrapStep, scriptFile } from '../../synth/host/script';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { chooseContainerd } from './containerd-package';
import { DEBIAN } from './debian';
import { floorSetup, RuntimeNeeds } from './floors';
import { beforeInstalling } from './hooks';
import { OsFamily, PackageList, PackageNeeds } from './os-family';
import { RHEL } from './rhel';

const FAMILIES = { debian: DEBIAN, rhel: RHEL };

/** `sync` keeps a power cut from leaving the stamp without the files. */
const INSTALL_PACKAGES: BootstrapStep = {
  phase: 'packages',
  name: 'install_packages',
  firstBootOnly: true,
  body: `
[[ ! -e $STATE/packages.done && ! -e ${DEFAULT_PATH.kubeletKubeconfig} ]] || return 0
retry "install the packages" ${HOST_PATH.installPackages}
sync
touch "$STATE/packages.done"`,
};

type Needs = PackageNeeds & RuntimeNeeds & { readonly ipvs: boolean };

/** A host's packages, the check of its minimum versions, and what its family of distributions needs besides. */
export function osSetup(place: ErrorContext, needs: Needs): HostSetup[] {
  const { os: name = 'debian', installPackages = true } = needs.options;
  const os = FAMILIES[name];
  return [
    ...(installPackages ? [packageSetup(place, os, needs)] : []),
    floorSetup(needs.floors),
    ...(os.settings ? [os.settings(needs)] : []),
  ];
}

/** Installs packages on a new host. On one that runs, only a plan may move them. */
function packageSetup(place: ErrorContext, os: OsFamily, needs: Needs): HostSetup {
  const { isNode, ipvs, options } = needs;
  const { extraPackages = [] } = options;
  const { entry, source } = chooseContainerd(place, os, needs);
  const tools = [...os.packages(isNode), ...(isNode && ipvs ? ['ipset'] : []), ...extraPackages];
  const remedy = 'Use the name of a package, with an optional "=version".';
  const others = [...(source ? [] : [entry]), ...tools].map((name) =>
    requireMatch(place, 'a package', name, os.packagePattern, remedy),
  );
  const kubernetes = isNode ? ['kubeadm', 'kubelet', 'kubectl'] : ['kubelet'];
  const list = { kubernetes, others, containerd: source };
  const script = scriptFile(
    HOST_PATH.installPackages,
    'Installs the named packages, or all.',
    beforeInstalling(options) + os.installScript(place, needs, list),
  );
  return {
    files: [script],
    steps: [INSTALL_PACKAGES],
    packages: [entry, ...tools],
    downloads: downloadsOf(list, os.repository(place, needs), needs),
  };
}

function downloadsOf(
  { kubernetes, others, containerd }: PackageList,
  repository: string,
  { options: { os = 'debian' }, version }: PackageNeeds,
): PackageRecord[] {
  const ofDistribution = [...others, ...(containerd === 'distribution' ? [ANY_CONTAINERD] : [])];
  const pinned = typeof containerd === 'object' ? [containerd] : [];
  return [
    ...kubernetes.map((name) => ({ name, version: version.text, repository })),
    ...['kubernetes-cni', 'cri-tools'].map((name) => ({ name, repository })),
    ...pinned.map((each) => ({
      name: 'containerd.io',
      version: each.version,
      repository: each.repository,
    })),
    ...ofDistribution.map((text) => text.split('=')).map(([name, pin]) => ({ name, version: pin })),
  ].map((each) => ({ os, ...each }));
}
