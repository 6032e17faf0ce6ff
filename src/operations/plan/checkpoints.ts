import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { settingsOf } from '../../model/settings';
import { kubeletFolderOf } from './fixed-settings';
import { RetainedHost, Transition } from './transition';

/** The kubelet's checkpoint files, each with its policy and the settings that its content follows from. */
const CHECKPOINTS = {
  cpu_manager_state: ['cpuManagerPolicy', 'reservedSystemCPUs', 'cpuManagerPolicyOptions'],
  memory_manager_state: ['memoryManagerPolicy', 'reservedMemory'],
};

/** The checkpoints with which a node's kubelet would refuse to start under its new settings. */
export function staleCheckpoints(
  transition: Transition,
  { before, after }: RetainedHost,
): string[] {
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
