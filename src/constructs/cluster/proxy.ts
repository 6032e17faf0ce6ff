import { Construct } from 'constructs';
import { merge } from '../../core/data';
import { errorAt } from '../../core/errors';
import { PORT } from '../../upstream/defaults';
import { KubeProxyMode, KubeProxySettings } from '../kube-proxy/config';
import { KubeProxy } from '../kube-proxy/kube-proxy';
import { KubeProxyService } from '../kube-proxy/service';
import { ClusterProps } from './props';
import { ClusterFacts } from './settings';

interface ClusterProxy {
  readonly daemonSet?: KubeProxy;
  readonly service?: KubeProxyService;
}

/** The settings of whichever form of kube-proxy the cluster runs, with the cluster's defaults. */
export function proxySettings(props: ClusterProps): KubeProxySettings & { mode: KubeProxyMode } {
  const own = (runsAsService(props) ? props.kubeProxyService : props.kubeProxy) ?? {};
  const mode = own.mode ?? (props.cni?.replacesKubeProxy ? 'off' : 'iptables');
  const defaults: KubeProxySettings = {
    metricsBindAddress: props.monitoring && `0.0.0.0:${PORT.kubeProxyMetrics}`,
    // Otherwise every node would answer ARP for the addresses of Services.
    config:
      props.kubeVip && (own.config?.mode ?? mode) === 'ipvs'
        ? { ipvs: { strictARP: true } }
        : undefined,
  };
  return { ...merge(defaults, own), mode };
}

export function addProxy(
  cluster: Construct,
  props: ClusterProps,
  facts: ClusterFacts,
): ClusterProxy {
  const settings = { ...proxySettings(props), ...facts };
  if (runsAsService(props)) {
    if (props.kubeProxy) {
      throw errorAt(
        cluster,
        'both kubeProxy and kubeProxyService are given. Keep one, or set kubeProxyService.present to false.',
      );
    }
    return { service: new KubeProxyService(cluster, 'kube-proxy-service', settings) };
  }
  return {
    service:
      props.kubeProxyService &&
      new KubeProxyService(cluster, 'kube-proxy-service', { ...props.kubeProxyService, ...facts }),
    daemonSet: new KubeProxy(cluster, 'kube-proxy', {
      ...settings,
      imageMirror: props.imageMirror,
    }),
  };
}

function runsAsService({ kubeProxyService }: ClusterProps): boolean {
  return kubeProxyService !== undefined && kubeProxyService.present !== false;
}
