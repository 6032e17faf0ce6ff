import { Host } from '../../../model/host';
import { HOST_PATH, KUBEADM_FILES } from '../../../model/host-paths';
import { initPhase } from '../../../model/init-phase';
import { SingleAction } from '../actions/action';
import { machineOf } from '../actions/ssh';
import { copyFiles } from './files';

/** False for a `KubeadmJoin` on its own, which lacks the cluster's settings. */
export function canRunPhases({ files, node }: Host): boolean {
  return files.has(HOST_PATH.kubeadmPhase) || node?.isInit === true;
}

export function runPhase(host: Host, phase: string): SingleAction {
  return { type: 'run-init-phase', on: machineOf(host), ...initPhase(host, phase) };
}

/** Runs phases on fresh copies of kubeadm's files, whose token changes without `dist` changing. */
export function copyAndRunPhases(host: Host, phases: string[]): SingleAction[] {
  const paths = KUBEADM_FILES.filter((path) => host.files.has(path));
  return [...copyFiles(host, paths), ...phases.map((phase) => runPhase(host, phase))];
}
