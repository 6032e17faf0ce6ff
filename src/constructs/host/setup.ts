// Prepares each host of a Cluster. Options are checked when a host is declared, against default
// settings. Its files and steps are derived at synthesis, from its finished kubelet settings.
import { Construct } from 'constructs';
import { addIfNew, getOrAdd } from '../../core/collections';
import { errorAt, ErrorContext, requireInteger } from '../../core/errors';
import { memoize } from '../../core/memoize';
import { Version } from '../../core/version';
import { derived } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { usesIpvs } from '../../model/proxy-mode';
import { rangesOf } from '../../model/ranges';
import { settingsOf } from '../../model/settings';
import { ClusterAssembly } from '../../synth/assembly';
import { CLOUD_INIT } from '../../synth/host/cloud-init';
import { HostDraft, HostSetup } from '../../synth/host/draft';
import { HostOptions } from '../../synth/host/options';
import { cloudConfigFile } from '../../synth/host/own-cloud-config';
import { kubernetesImage } from '../../upstream/images';
import { factsOf } from '../../upstream/minors';
import { caCertificateFiles, trustSetup } from './ca-certificates';
import { addCompanyNetwork, CompanyNetwork, requireCompanyNetwork } from './company-network';
import { containerdFiles, START_CONTAINERD } from './containerd';
import { RuntimeNeeds, runtimeNeedsOf, DEFAULT_RUNTIME } from './floors';
import { hookSetup } from './hooks';
import { KernelNeeds, kernelSetup } from './kernel';
import { addShutdownDelay } from './logind';
import { mergeHostOptions } from './merge-options';
import { PackageNeeds } from './os-family';
import { osSetup } from './packages';
import { requireLogin } from './ssh';

/** What the rest of the cluster asks of its hosts. */
interface HostNeeds {
  readonly version: Version;
  readonly imageMirror?: string;
}

/** All that a host's setup depends on. Hosts with equal inputs share one. */
interface SetupInput extends KernelNeeds, PackageNeeds, RuntimeNeeds {
  readonly pauseImage: string;
  readonly cgroupDriver: string;
}

/** Gives every host of a cluster its packages, kernel settings and container runtime. */
export function prepareHosts(
  place: Construct,
  assembly: ClusterAssembly,
  shared: HostOptions,
  needs: HostNeeds,
): void {
  const { version } = needs;
  const pauseImage = kubernetesImage('pause', factsOf(version).pauseTag, needs.imageMirror);
  if (shared.userDataLimit !== undefined) {
    assembly.addFacts({ userDataLimit: requireLimit(place, shared.userDataLimit) });
  }

  const checked = new Set<HostOptions>();
  const networks = new Map<HostOptions, CompanyNetwork>();
  assembly.onEveryHost((host) => {
    const options = host.options ? mergeHostOptions(shared, host.options) : shared;
    const at = host.options ? `${place.node.path}, with the host options of ${host.name}` : place;
    const setupFor = (settings: HostSettings): HostSetup[] =>
      sharedSetup({
        place: at,
        input: { ...settings, options, version, pauseImage, isNode: host.isNode },
      });
    host.ssh = requireLogin(at, options.ssh);
    host.userData = (options.cloudInit ?? true) ? CLOUD_INIT : undefined;
    if (host.userData && options.cloudConfig !== undefined) {
      host.addFile(at, cloudConfigFile(at, options.cloudConfig));
    } else if (host.options?.cloudConfig !== undefined) {
      throw errorAt(at, 'cloudConfig goes into user data, which cloudInit turns off. Remove one.');
    }
    if (host.options?.userDataLimit !== undefined) {
      host.userDataLimit = requireLimit(at, host.options.userDataLimit);
    }
    if (addIfNew(checked, options)) {
      // Bad options are reported at once, and not only at synthesis.
      setupFor(DEFAULT_SETTINGS);
    }
    const network = getOrAdd(networks, options, () => requireCompanyNetwork(at, options));
    // First, since the commands of a HostFile that was declared earlier must find the proxy.
    host.derivations.unshift((draft) => addCompanyNetwork(draft, network));
    host.derive((draft) => {
      for (const { files, steps, packages, downloads = [] } of setupFor(finishedSettings(draft))) {
        files.forEach((file) => draft.addFile(file));
        steps.forEach((step) => draft.addStep(step));
        draft.packages ??= packages;
        draft.downloads.push(...downloads);
      }
    });
    host.derive(addShutdownDelay);
  });
}

type HostSettings = Omit<SetupInput, keyof PackageNeeds | 'pauseImage'>;

const DEFAULT_SETTINGS: HostSettings = {
  ...DEFAULT_RUNTIME,
  families: ['IPv4'],
  ipvs: false,
  cgroupDriver: 'systemd',
  failSwapOn: true,
  protectKernelDefaults: false,
};

const networkSettings = derived((cluster): Pick<HostSettings, 'families' | 'ipvs'> => ({
  families: rangesOf(cluster).services.map(({ cidr }) => cidr.family),
  ipvs: usesIpvs(cluster),
}));

function finishedSettings({ cluster, finished }: HostDraft): HostSettings {
  const kubelet = finished.kubelet && settingsOf(cluster, finished.kubelet);
  return {
    ...networkSettings(cluster),
    ...runtimeNeedsOf(cluster, finished),
    cgroupDriver: kubelet?.text('cgroupDriver') ?? DEFAULT_SETTINGS.cgroupDriver,
    failSwapOn: goBoolean(kubelet?.text('failSwapOn')) ?? DEFAULT_SETTINGS.failSwapOn,
    protectKernelDefaults:
      goBoolean(kubelet?.text('protectKernelDefaults')) ?? DEFAULT_SETTINGS.protectKernelDefaults,
  };
}

/** Thousands of hosts come in a handful of kinds. The place only shows in errors. */
const sharedSetup = memoize(
  ({ place, input }: { place: ErrorContext; input: SetupInput }) => setupOf(place, input),
  ({ input }) => JSON.stringify(input),
);

function requireLimit(place: ErrorContext, bytes: number): number {
  return requireInteger(place, 'hosts.userDataLimit', bytes, 1);
}

function setupOf(place: ErrorContext, input: SetupInput): HostSetup[] {
  const { options, isNode, pauseImage, cgroupDriver } = input;
  const parts = [
    trustSetup(options, caCertificateFiles(place, options)),
    hookSetup(place, options, 'beforePackages'),
    ...osSetup(place, input),
  ];
  if (options.configureKernel ?? true) {
    parts.push(kernelSetup(place, options, input));
  }
  if (options.configureContainerd ?? true) {
    parts.push({
      files: containerdFiles(place, options, pauseImage, cgroupDriver),
      steps: [START_CONTAINERD],
    });
  }
  if (isNode) {
    parts.push(hookSetup(place, options, 'beforeKubeadm'));
    parts.push(hookSetup(place, options, 'afterKubeadm'));
  }
  return parts;
}
