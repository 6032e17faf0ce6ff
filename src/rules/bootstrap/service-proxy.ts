import { hasKubeProxy, kubeadmInstallsProxy } from './kube-proxy';
import { objectsOf, proxyReplacementOf } from '../../model/addons';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { Rule } from '../rule';

export const SERVICE_PROXY: Rule = {
  id: 'service-proxy',
  severity: 'error',
  breaks:
    'kubeadm installs its kube-proxy although the cluster has its own. It is a warning if nothing implements Services, if kube-proxy runs beside a CNI that replaces it, or if a ConfigMap named kube-proxy would abort upgrades.',
  fix: 'Run only one. To use your own kube-proxy, skip the phase addon/kube-proxy and, in v1beta4, set proxy.disabled.',
  check(cluster, report) {
    const own = cluster
      .programsNamed('kube-proxy')
      .find(({ startedBy }) => startedBy !== 'kubeadm');
    const replacement = proxyReplacementOf(cluster);
    const phases = cluster.init?.document.get('skipPhases');
    // What `kubectl get` prints has a uid, and is kubeadm's own DaemonSet.
    const isDump = own?.container?.workload.document.get('metadata', 'uid').exists;
    if (phases && own && !isDump && kubeadmInstallsProxy(cluster)) {
      report(
        phases,
        "kubeadm will install its kube-proxy, although the cluster's files have one.",
        { severity: cluster.record ? 'error' : 'warning' },
      );
    } else if (replacement && hasKubeProxy(cluster)) {
      report(replacement, 'Cilium replaces kube-proxy, but kube-proxy runs too.', {
        severity: 'warning',
      });
    } else if (
      phases &&
      cluster.isComplete &&
      !hasKubeProxy(cluster) &&
      !replacement &&
      !cluster.record?.cni?.replacesKubeProxy
    ) {
      report(
        phases,
        'There is no kube-proxy and no CNI that replaces it, so no Service will work.',
        {
          remedy: 'Run kube-proxy, or waive this rule if you install a replacement yourself.',
          severity: 'warning',
        },
      );
    }
    for (const configMap of objectsOf(cluster, 'ConfigMap')) {
      if (
        configMap.name === 'kube-proxy' &&
        configMap.namespace === SYSTEM_NAMESPACE &&
        !configMap.get('data', 'config.conf').exists
      ) {
        report(
          configMap.get('data'),
          '`kubeadm upgrade` aborts at a ConfigMap named kube-proxy that has no key config.conf.',
          { remedy: 'Give the ConfigMap another name.', severity: 'warning' },
        );
      }
    }
  },
};
