import { closest } from '../../core/suggest';
import { ClusterModel } from '../../model/cluster';
import { CONFIG_GROUPS, KUBEADM_GROUP } from '../../model/read/kinds';
import { Document } from '../../model/read/value';
import { KNOWN_MINORS, OLDEST_MINOR, SCHEDULER_APIS } from '../../upstream/minors';
import { schemaOf } from '../../upstream/tables';
import { reportPerVersion } from '../per-version';
import { Report, Rule } from '../rule';

function checkApiVersion(cluster: ClusterModel, report: Report, config: Document): void {
  const { kind, group, version } = config;
  const at = config.get('apiVersion');
  if (at.isUnknown || config.get('kind').isUnknown) {
    return;
  }
  const wanted = CONFIG_GROUPS.get(kind);
  if (!wanted) {
    // The kubelet's group has more kinds than the one that the rules know.
    const guess = closest(kind, CONFIG_GROUPS.keys());
    if (group === KUBEADM_GROUP || kind === '' || guess) {
      const remedy = guess ? `Did you mean ${guess}?` : 'Name a kind such as ClusterConfiguration.';
      report(config.get('kind'), `${group} has no kind "${kind}".`, { remedy });
    }
    return;
  }
  if (group !== wanted) {
    const remedy = `Use an apiVersion that starts with ${wanted}/.`;
    return report(at, `The apiVersion of this ${kind} is missing or of another group.`, { remedy });
  }
  const isScheduler = kind === 'KubeSchedulerConfiguration';
  const reads = (minor: number, api: string = version): boolean =>
    isScheduler
      ? minor < (SCHEDULER_APIS.get(api) ?? 0)
      : schemaOf(`${group}/${api}`, kind, minor) !== undefined;
  reportPerVersion(cluster, report, at, (minor) => {
    if (reads(minor)) {
      return undefined;
    }
    const usable = ['v1', 'v1beta4', 'v1beta3', 'v1beta1', 'v1alpha1'].find((v) => reads(minor, v));
    const convert =
      group === KUBEADM_GROUP ? ' `kubeadm config migrate` converts older files.' : '';
    return {
      message: `Kubernetes 1.${minor} does not read a ${kind} with apiVersion ${group}/${version}.`,
      remedy: usable ? `Use ${group}/${usable}.${convert}` : 'Remove the document.',
      unsure: !KNOWN_MINORS.includes(minor) && !KNOWN_MINORS.some((known) => reads(known)),
    };
  });
  if (cluster.minors.length === 0 && !cluster.version && group === KUBEADM_GROUP) {
    const message = `No kubeadm from 1.${OLDEST_MINOR} on reads apiVersion ${group}/${version}.`;
    report(at, message, { severity: /^v1(alpha\d|beta[12])$/.test(version) ? 'warning' : 'error' });
  }
}

export const API_VERSION: Rule = {
  id: 'api-version',
  severity: 'error',
  breaks: 'A document has a kind or apiVersion that this Kubernetes version does not support.',
  fix: 'Use v1beta3 up to 1.30 and v1beta4 from 1.31. `kubeadm config migrate` converts a file.',
  check(cluster, report) {
    // Cluster API and kind choose the version of what they write.
    cluster.configs
      .filter((config) => !cluster.fileOf(config).source.origin?.generated)
      .forEach((config) => checkApiVersion(cluster, report, config));
  },
};
