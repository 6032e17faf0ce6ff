import { kubeadmInstallsProxy } from '../bootstrap/kube-proxy';
import { ClusterModel } from '../../model/cluster';
import { ClusterFile } from '../../model/cluster-files';
import { HOST_PATH } from '../../model/host-paths';
import { Document } from '../../model/read/value';
import { Report, Rule } from '../rule';

/** The kubelet's and kube-proxy's documents count only when `kubeadm init` applies them. */
function checkNeighbours(cluster: ClusterModel, report: Report, { documents }: ClusterFile): void {
  const find = (kind: string): Document | undefined => documents.find((each) => each.kind === kind);
  const [init, proxy] = [find('InitConfiguration'), find('KubeProxyConfiguration')];
  if (init && proxy && !kubeadmInstallsProxy(cluster)) {
    const message =
      'kubeadm does not install kube-proxy here, so it ignores this KubeProxyConfiguration.';
    report(proxy.get('kind'), message, {
      remedy: 'Remove the document, or stop skipping addon/kube-proxy.',
    });
  } else if (!init && find('JoinConfiguration') && !find('ClusterConfiguration')) {
    for (const ignored of [find('KubeletConfiguration') ?? [], proxy ?? []].flat()) {
      report(
        ignored.get('kind'),
        `\`kubeadm join\` ignores this ${ignored.kind}, and takes the cluster's.`,
      );
    }
  }
}

export const IGNORED_CONFIG: Rule = {
  id: 'ignored-config',
  severity: 'warning',
  breaks:
    'kubeadm does not read these settings: a kubelet or kube-proxy configuration beside a JoinConfiguration, a kube-proxy configuration when that phase is skipped, patch files without patches.directory, or a kind patch that matches nothing.',
  fix: 'Put settings for one node in a kubeletconfiguration patch, and name its folder in patches.directory.',
  check(cluster, report) {
    cluster.files.forEach((file) => checkNeighbours(cluster, report, file));
    const ignored = new Set(cluster.files.flatMap(({ source }) => source.origin?.ignored ?? []));
    for (const { at, message, remedy } of ignored) {
      report(at, message, { remedy });
    }
    for (const { document, host, title } of cluster.nodes) {
      const at = document.get('patches', 'directory');
      if (
        host &&
        !at.exists &&
        [...host.files.keys()].some((path) => path.startsWith(`${HOST_PATH.patches}/`))
      ) {
        report(at, `${title} has files in ${HOST_PATH.patches}, but no patches.directory.`);
      }
    }
  },
};
