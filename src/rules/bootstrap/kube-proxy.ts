// Whether a cluster runs kube-proxy, and who installs it.
import { ClusterModel } from '../../model/cluster';

export function kubeadmSkipsProxy(cluster: ClusterModel): boolean {
  const isDisabled = cluster.config('proxy', 'disabled').boolean === true;
  return isDisabled || cluster.init?.skips('addon/kube-proxy') === true;
}

export function kubeadmInstallsProxy(cluster: ClusterModel): boolean {
  return cluster.init !== undefined && !kubeadmSkipsProxy(cluster);
}

export function hasKubeProxy(cluster: ClusterModel): boolean {
  return (
    kubeadmInstallsProxy(cluster) ||
    cluster.programsNamed('kube-proxy').some(({ startedBy }) => startedBy !== 'kubeadm')
  );
}

/** Whether the files show that there is none. Partial input may only fail to mention one. */
export function lacksKubeProxy(cluster: ClusterModel): boolean {
  return !hasKubeProxy(cluster) && (cluster.isComplete || kubeadmSkipsProxy(cluster));
}
