import { App, Chart } from 'cdk8s';
import {
  AwsCloud,
  AzureCloud,
  CloudControllerManager,
  CloudControllerManagerProps,
  CloudProvider,
  DigitalOceanCloud,
  GcpCloud,
  HetznerCloud,
  OpenStackCloud,
  VsphereCloud,
} from '../../../src';
import { addAssembly, assemblyOf } from '../../../src/synth/assemblies';

export const PROVIDERS: Record<string, CloudProvider> = {
  hcloud: new HetznerCloud(),
  aws: new AwsCloud(),
  azure: new AzureCloud(),
  gce: new GcpCloud(),
  openstack: new OpenStackCloud(),
  vsphere: new VsphereCloud(),
  digitalocean: new DigitalOceanCloud(),
};

export const AZURE_IDENTITY = {
  tenantId: 'tenant',
  subscriptionId: 'subscription',
  resourceGroup: 'prod',
  location: 'westeurope',
  vnetName: 'prod',
  subnetName: 'nodes',
  securityGroupName: 'nodes',
};

/** A chart that stands for a Cluster: it has an init node, and owns its manifests. */
export function clusterChart(address = '203.0.113.11'): Chart {
  const chart = new Chart(new App(), 'prod');
  const assembly = addAssembly(chart, true);
  assembly.initNode = assembly.declareHost(chart, 'cp-1', 'control-plane', [address]);
  return chart;
}

/** Builds a controller, and reads back what the tests ask about most. */
export function controller(
  cloud: CloudProvider,
  props: Partial<CloudControllerManagerProps> = {},
  chart = clusterChart(),
) {
  const ccm = new CloudControllerManager(chart, 'ccm', {
    cloud,
    kubernetesVersion: '1.34.3',
    ...props,
  });
  const workload = ccm.workload.toJson();
  const pod = workload.spec.template.spec;
  const container = pod.containers[0];
  return {
    ccm,
    chart,
    workload,
    pod,
    container,
    assembly: assemblyOf(chart),
    env: envOf(container),
    flags: Object.fromEntries(
      container.args.map((arg: string) => /^--(.*?)=([^]*)/.exec(arg)!.slice(1)),
    ),
    config: Object.values<string>(ccm.configMap?.toJson().data ?? {})[0],
  };
}

export function envOf(container: any): Record<string, any> {
  return Object.fromEntries(
    (container.env ?? []).map((v: any) => [v.name, v.value ?? v.valueFrom]),
  );
}

/** Kubernetes' own matching of a NoSchedule taint whose value does not matter. */
export function tolerates(pod: any, key: string): boolean {
  return (pod.tolerations ?? []).some(
    (t: any) =>
      t.operator === 'Exists' &&
      (t.key ?? key) === key &&
      (t.effect ?? 'NoSchedule') === 'NoSchedule',
  );
}

export const UNINITIALIZED = 'node.cloudprovider.kubernetes.io/uninitialized';
export const STARTUP_TAINTS = [
  UNINITIALIZED,
  'node-role.kubernetes.io/control-plane',
  'node.kubernetes.io/not-ready',
  'node.kubernetes.io/network-unavailable',
];
