import { ClusterModel } from '../../model/cluster';
import { OLDEST_MINOR } from '../../upstream/minors';
import { Rule } from '../rule';

const RELEASE =
  /^((release|ci)\/)?(v?1\.(0|[1-9]\d*)\.(0|[1-9]\d*)([-+][\w.+-]*)?|(latest|stable)(-1(\.[1-9]\d?)?)?)$/;

function noteVersion(cluster: ClusterModel): void {
  const { version, minors, configs } = cluster;
  if (minors.length === 0) {
    const since = `the tables start at Kubernetes 1.${OLDEST_MINOR}`;
    cluster.unchecked.add(`Flags, feature gates and plugins were not checked: ${since}.`);
  } else if (!version && configs.length > 0) {
    const range = `1.${minors[0]} to 1.${minors[minors.length - 1]}`;
    cluster.unchecked.add(
      `No exact version is stated, so an error means wrong in all of ${range}. Pass --kubernetes-version to check one.`,
    );
  }
}

export const KUBERNETES_VERSION: Rule = {
  id: 'kubernetes-version',
  severity: 'error',
  breaks: 'kubernetesVersion is neither a full version nor a release label. kubeadm refuses it.',
  fix: 'Give a full version, such as "v1.36.7".',
  check(cluster, report) {
    noteVersion(cluster);
    for (const at of cluster.clusterConfigs.map((config) => config.get('kubernetesVersion'))) {
      if (at.string && !RELEASE.test(at.string)) {
        report(
          at,
          `kubernetesVersion "${at.string}" is not a version or label that kubeadm takes.`,
        );
      }
    }
  },
};
