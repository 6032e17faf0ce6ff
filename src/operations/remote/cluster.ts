import { existsSync } from 'node:fs';
import { errorAt } from '../../core/errors';
import { ClusterFolder, requireClusters } from '../../model/load/cluster-folder';
import { filesOnDisk } from '../../model/load/file-set';
import { filesAtRevision } from '../../model/load/git';

/** The one cluster in a folder that a command can reach the hosts of. */
export function openCluster(path: string): ClusterFolder {
  const [cluster, ...others] = requireClusters(filesOnDisk(path));
  if (others.length > 0) {
    throw errorAt(path, `this holds several clusters. Name one, such as ${cluster.show()}.`);
  }
  if (!cluster.model.isComplete) {
    throw errorAt(
      cluster.show(),
      'this holds parts of a cluster, and no Cluster. Use "cdk8s-kubeadm plan" for its changes.',
    );
  }
  return cluster;
}

/** What `--from` names: a folder like that of `cluster`, or a git revision of `path`. */
export function openEarlier(from: string, path: string, cluster: ClusterFolder): ClusterFolder {
  const found = requireClusters(existsSync(from) ? filesOnDisk(from) : filesAtRevision(from, path));
  const earlier =
    found.length === 1 ? found[0] : found.find(({ record }) => record.name === cluster.record.name);
  if (!earlier) {
    throw errorAt(
      from,
      `this has no cluster named "${cluster.record.name}". Give --from that cluster's own folder.`,
    );
  }
  return earlier;
}
