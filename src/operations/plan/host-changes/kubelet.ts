import { cleanPath } from '../../../core/paths';
import { ClusterModel } from '../../../model/cluster';
import { Host } from '../../../model/host';
import { settingsOf } from '../../../model/settings';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { fieldChanges } from '../compare/fields';
import { HostChanges } from './changes';

/** The kubelet's checkpoint files, each with its policy and the settings that its content follows from. */
const CHECKPOINTS = {
  cpu_manager_state: ['cpuManagerPolicy', 'reservedSystemCPUs', 'cpuManagerPolicyOptions'],
  memory_manager_state: ['memoryManagerPolicy', 'reservedMemory'],
};

export function compareKubelets(changes: HostChanges): void {
  const { before, after } = changes;
  const [old, wanted] = [before, after].map(({ node, kubelet }) => node && kubelet?.config?.raw);
  changes.checkpoints.push(...staleCheckpoints(changes));
  changes.rewritesKubeletConfig ||=
    changes.stale.has(DEFAULT_PATH.kubeletConfig) || fieldChanges(old, wanted).length > 0;
  changes.restartsKubelet ||= changes.rewritesKubeletConfig;
  for (const { name, at } of after.node?.kubeletFlags.all ?? []) {
    const earlier = before.node?.kubeletFlags.get(name)?.at.raw;
    if (holdsSecret(after, name) && fieldChanges(earlier, at.raw).length > 0) {
      const reason = `Its value is a secret. Put it into ${DEFAULT_PATH.kubeletFlags} yourself.`;
      changes.addUnknown(`The kubelet's --${name}`, reason);
    }
  }
  const [oldSocket, socket] = [before, after].map(
    ({ node }) => node?.registration.get('criSocket').text,
  );
  if (oldSocket !== socket) {
    const reason = 'A node keeps the runtime that it joined with. Plan with --replace to move it.';
    changes.addUnknown('nodeRegistration.criSocket', reason);
  }
}

/** Whether a kubelet flag's value comes from the secrets file, and so fits no command line. */
export function holdsSecret({ node }: Host, name: string): boolean {
  const flag = node?.kubeletFlags.get(name);
  return flag !== undefined && flag.value === undefined;
}

export function kubeletFolderOf({ kubelet }: Host): string {
  return cleanPath(kubelet?.flags.value('root-dir') ?? DEFAULT_PATH.kubelet);
}

/** The checkpoints with which a node's kubelet would refuse to start under its new settings. */
function staleCheckpoints({ transition, before, after }: HostChanges): string[] {
  const stateOf = (cluster: ClusterModel, { kubelet }: Host, fields: string[]): string => {
    const settings = kubelet && settingsOf(cluster, kubelet);
    const isStatic = /^static$/i.test(settings?.text(fields[0]) ?? '');
    return isStatic ? JSON.stringify(fields.map((field) => settings?.get(field)?.raw)) : '';
  };
  return Object.entries(CHECKPOINTS)
    .filter(
      ([, fields]) =>
        stateOf(transition.before, before, fields) !== stateOf(transition.after, after, fields),
    )
    .map(([file]) => `${kubeletFolderOf(after)}/${file}`);
}
