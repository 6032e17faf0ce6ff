import { ClusterModel } from './cluster';
import { Host } from './host';
import { patchPod } from './patched-pods';
import { patchesFor } from './patches';
import { Program, ProgramName } from './program';

/** etcd or a part of the control plane on one host. kubeadm's own come with that node's patches. */
export function staticPodOn(
  cluster: ClusterModel,
  host: Host,
  name: ProgramName,
): Program | undefined {
  if (host.role === 'etcd') {
    return name === 'etcd' ? host.etcd : undefined;
  }
  const shared = cluster.programsNamed(name).find(({ startedBy }) => startedBy === 'kubeadm');
  const patches = patchesFor(name, (host.node && cluster.patchFilesOf(host.node)) ?? []);
  return shared && patches.length > 0 ? patchPod(shared, patches).program : shared;
}
