import { parseVersion } from '../../core/version';
import { calicoInstallationsOf, cloudControllersOf, proxyReplacementOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { Value } from '../../model/read/value';
import { settingAcross } from '../../model/settings';
import { parseListenAddress } from '../../model/urls';
import { calicoAnswersProbes, probesKubeProxy } from '../../upstream/cloud-controllers';
import { PORT } from '../../upstream/defaults';
import { Rule } from '../rule';
import { cloudOf } from './controllers';

function answersProbes(address: string | undefined): boolean {
  const endpoint = parseListenAddress(address, PORT.kubeProxyHealth);
  return endpoint?.port === PORT.kubeProxyHealth && !/^(127\.|::1$)/.test(endpoint.host);
}

/** The settings that keep whatever implements Services from answering. */
function settingsThatBlockProbes(cluster: ClusterModel): Value[] {
  const cilium = proxyReplacementOf(cluster)?.parent?.get('kubeProxyReplacementHealthzBindAddr');
  const calico = parseVersion(
    cluster.record?.helmReleases?.find(({ chart }) => chart === 'tigera-operator')?.version,
  );
  return [
    ...settingAcross(cluster, 'kube-proxy', 'healthz-bind-address')
      .filter(({ text }) => !answersProbes(text))
      .map(({ at }) => at),
    ...(cilium && !answersProbes(cilium.text) ? [cilium] : []),
    ...(calico && !calicoAnswersProbes(calico) ? calicoInstallationsOf(cluster) : [])
      .map((installation) => installation.get('calicoNetwork', 'linuxDataplane'))
      .filter(({ string }) => string === 'BPF'),
  ];
}

export const CLOUD_HEALTH_CHECK: Rule = {
  id: 'cloud-health-check',
  severity: 'warning',
  breaks: `The load balancers of DigitalOcean and GCP run their health checks on port ${PORT.kubeProxyHealth} of each node. Nothing answers there, so they send no traffic.`,
  fix: `Set kube-proxy's healthzBindAddress, or Cilium's kubeProxyReplacementHealthzBindAddr, to 0.0.0.0:${PORT.kubeProxyHealth}. Calico's eBPF mode answers from v3.30.4.`,
  check(cluster, report) {
    const cloud = cloudControllersOf(cluster).map(cloudOf).find(probesKubeProxy);
    for (const at of cloud ? settingsThatBlockProbes(cluster) : []) {
      report(
        at,
        `Nothing answers on port ${PORT.kubeProxyHealth} of the nodes, so the load balancers of ${cloud} take them all for unhealthy.`,
      );
    }
  },
};
