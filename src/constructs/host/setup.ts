import type { kubelet } from '../../../imports';
import { Family } from '../../core/address';
import { ErrorContext, requireInteger, requireList } from '../../core/errors';
import { Version } from '../../core/version';
import { ClusterAssembly } from '../../synth/assembly';
import { FileSpec } from '../../synth/host/host';
import { HostOptions } from '../../synth/host/options';
import { BootstrapStep, hostScript } from '../../synth/host/script';
import { kubernetesImage } from '../../upstream/images';
import { factsOf } from '../../upstream/minors';
import { containerdFiles, START_CONTAINERD } from './containerd';
import { kernelSetup } from './kernel';
import { packageSetup } from './packages';

/** What the rest of the cluster asks of its hosts. */
export interface HostNeeds {
  readonly version: Version;
  readonly families: readonly Family[];
  readonly ipvs: boolean;
  readonly imageMirror?: string;
  readonly kubelet?: kubelet.KubeletConfiguration;
}

interface Setup {
  readonly files: FileSpec[];
  readonly steps: BootstrapStep[];
}

/** Gives every host of a cluster its packages, kernel settings and container runtime. */
export function prepareHosts(
  place: ErrorContext,
  assembly: ClusterAssembly,
  options: HostOptions,
  needs: HostNeeds,
): void {
  assembly.writesCloudInit = options.cloudInit ?? true;
  if (options.userDataLimit !== undefined) {
    assembly.addFacts({
      userDataLimit: requireInteger(place, 'hosts.userDataLimit', options.userDataLimit, 1),
    });
  }

  // Thousands of hosts come in a handful of kinds.
  const setups = new Map<string, Setup[]>();
  assembly.onEveryHost((host) => {
    const config = { ...(host.isNode ? needs.kubelet : {}), ...host.kubeletConfig };
    const kind = [
      host.isNode,
      config.cgroupDriver,
      config.failSwapOn,
      config.protectKernelDefaults,
    ].join();
    const parts =
      setups.get(kind) ?? setupOf(place, options, { ...needs, kubelet: config }, host.isNode);
    setups.set(kind, parts);
    for (const { files, steps } of parts) {
      files.forEach((file) => host.addFile(place, file));
      steps.forEach((step) => host.addStep(step));
    }
  });
}

function setupOf(
  place: ErrorContext,
  options: HostOptions,
  needs: HostNeeds,
  isNode: boolean,
): Setup[] {
  const { version, ipvs, kubelet = {} } = needs;
  const parts: Setup[] = [];
  if (options.installPackages ?? true) {
    parts.push(packageSetup(place, options, version, isNode));
  }
  if (options.configureKernel ?? true) {
    parts.push(
      kernelSetup(place, options, { families: isNode ? needs.families : [], ipvs, kubelet }),
    );
  }
  if (options.configureContainerd ?? true) {
    const pause = kubernetesImage('pause', factsOf(version).pauseTag, needs.imageMirror);
    const files = containerdFiles(place, options, pause, kubelet.cgroupDriver ?? 'systemd');
    parts.push({ files, steps: [START_CONTAINERD] });
  }
  if (isNode) {
    parts.push(ownCommands(place, 'before-kubeadm', 'hosts.beforeKubeadm', options.beforeKubeadm));
    parts.push(ownCommands(place, 'after-kubeadm', 'hosts.afterKubeadm', options.afterKubeadm));
  }
  return parts;
}

function ownCommands(
  place: ErrorContext,
  phase: BootstrapStep['phase'],
  field: string,
  commands: string[] = [],
): Setup {
  if (commands.length === 0) {
    return { files: [], steps: [] };
  }
  const path = `/usr/local/sbin/${phase}.sh`;
  const body = requireList(place, field, commands, '["echo hello"]').join('\n');
  return {
    files: [{ path, mode: '0755', content: hostScript(`The commands of ${field}.`, body) }],
    steps: [
      {
        phase,
        name: `run_${phase.replace('-', '_')}`,
        body: `on_change ${phase} ${path} -- ${path}`,
      },
    ],
  };
}
