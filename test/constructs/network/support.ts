import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { loadAll } from 'js-yaml';
import { ClusterOutput, Cni, KubeVipOptions } from '../../../src';
import { NetworkContext } from '../../../src/constructs/network/cni';
import { addKubeVip } from '../../../src/constructs/network/kube-vip';
import { parseVersion } from '../../../src/core/version';
import { addAssembly, assemblyOf } from '../../../src/synth/assemblies';
import { mirrored } from '../../../src/upstream/images';
import { clusterChart } from '../cloud/support';

export const IPV4 = '10.244.0.0/16';
export const IPV6 = 'fd00:244::/56';
export const minor = (n: number) => ({ version: parseVersion(`1.${n}.0`)! });

/** Installs a CNI as a Cluster would, and gives a reader for the file that it writes. */
export function install(cni: Cni, context: Partial<NetworkContext> = {}) {
  const chart = clusterChart();
  const spec = cni._describe({
    mirrored: (image) => mirrored(image, context.imageMirror),
    place: 'prod/cni',
    ...minor(34),
    endpoint: { host: '10.0.0.10', port: 8443 },
    podCidrs: [IPV4],
    serviceCidrs: ['10.96.0.0/12'],
    nodeCount: 3,
    ...context,
  });
  cni._install(new Construct(chart, 'cni'), spec);
  const text = () =>
    Object.entries(ClusterOutput.of(chart).files()).find(([path]) =>
      /^(helm|manifests)\//.test(path),
    )![1];
  return { assembly: assemblyOf(chart), text, documents: () => loadAll(text()) as any[] };
}

/** Two control planes, one declared before kube-vip and one after, and a worker. */
export function withKubeVip(options: KubeVipOptions, minorNumber = 34, imageMirror?: string) {
  const chart = new Chart(new App(), 'prod');
  const assembly = addAssembly(chart, true);
  const first = assembly.declareHost(chart, 'cp-1', 'control-plane', []);
  const pod = addKubeVip(chart, options, { ...minor(minorNumber), port: 8443, imageMirror });
  assembly.declareHost(chart, 'cp-2', 'control-plane', []);
  assembly.declareHost(chart, 'worker', 'worker', []);
  assembly.initNode = first;
  return { pod, files: () => ClusterOutput.of(chart).files() };
}
