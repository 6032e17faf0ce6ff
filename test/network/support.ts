import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { loadAll } from 'js-yaml';
import { ClusterOutput, Cni, KubeVipOptions } from '../../src';
import { parseVersion } from '../../src/core/version';
import { Bundle } from '../../src/output/bundle';
import { NetworkContext } from '../../src/network/cni';
import { addKubeVip } from '../../src/network/kube-vip';
import { clusterChart } from '../cloud/support';

export const IPV4 = '10.244.0.0/16';
export const IPV6 = 'fd00:244::/56';
export const minor = (n: number) => ({ version: parseVersion(`1.${n}.0`)! });

/** Installs a CNI as a Cluster would, and gives a reader for the file that it writes. */
export function install(cni: Cni, context: Partial<NetworkContext> = {}) {
  const chart = clusterChart();
  cni._install(new Construct(chart, 'cni'), {
    ...minor(34),
    endpoint: { host: '10.0.0.10', port: 8443 },
    podCidrs: [IPV4],
    serviceCidrs: ['10.96.0.0/12'],
    nodeCount: 3,
    ...context,
  });
  const text = () =>
    Object.entries(ClusterOutput.of(chart).files()).find(([path]) =>
      /^(helm|manifests)\//.test(path),
    )![1];
  return { bundle: Bundle.of(chart), text, documents: () => loadAll(text()) as any[] };
}

/** Two control planes, one declared before kube-vip and one after, and a worker. */
export function withKubeVip(options: KubeVipOptions, minorNumber = 34, imageMirror?: string) {
  const chart = new Chart(new App(), 'prod');
  const bundle = new Bundle(chart, true);
  const first = bundle.declareHost(chart, 'cp-1', 'control-plane', []);
  const pod = addKubeVip(chart, options, { ...minor(minorNumber), port: 8443, imageMirror });
  bundle.declareHost(chart, 'cp-2', 'control-plane', []);
  bundle.declareHost(chart, 'worker', 'worker', []);
  bundle.founder = first;
  return { pod, files: () => ClusterOutput.of(chart).files() };
}
