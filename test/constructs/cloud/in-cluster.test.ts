import { App } from 'cdk8s';
import {
  Calico,
  Cilium,
  Cluster,
  ClusterOutput,
  ClusterProps,
  Flannel,
  GcpCloud,
  HetznerCloud,
} from '../../../src';
import { findingsOf } from '../../support/synth';
import { IPV4, IPV6 } from '../network/support';
import { PROVIDERS, tolerates } from './support';

function cluster(props: Partial<ClusterProps>): Cluster {
  const built = new Cluster(new App(), 'prod', {
    kubernetesVersion: '1.34.3',
    controlPlaneEndpoint: '10.0.0.10:6443',
    controlPlane: [1, 2, 3].map((n) => ({
      name: `ip-10-0-0-1${n}.ec2.internal`,
      address: `10.0.0.1${n}`,
    })),
    cni: new Flannel(),
    ...props,
  });
  built.addNodePool('general');
  return built;
}

const findings = (props: Partial<ClusterProps>) => findingsOf(cluster(props));

describe.each(['1.27.16', '1.34.3', '1.37.0'])('on %s', (kubernetesVersion) => {
  const routed = kubernetesVersion < '1.32' && { gce: new GcpCloud({ routes: true }) };
  test.each(Object.entries({ ...PROVIDERS, ...routed }))(
    '%s fits its user data and breaks no rule',
    (_, cloud) => {
      expect(findings({ kubernetesVersion, cloud })).toEqual([]);
    },
  );
});

test.each([
  new Flannel(),
  new Cilium({ kubeProxyReplacement: true }),
  new Calico({ kubeProxyReplacement: true }),
])('$name with kube-vip and dual-stack breaks no rule', (cni) => {
  const ranges = { podCidrs: [IPV4, IPV6], serviceCidrs: ['10.96.0.0/12', 'fd00:96::/112'] };
  expect(findings({ cni, kubeVip: { address: '10.0.0.10' }, ...ranges })).toEqual([]);
});

test('the controller learns of private nodes and their taints from the cluster', () => {
  const taints = [{ key: 'dedicated', effect: 'NoSchedule' as const }];
  const prod = cluster({
    cloud: new HetznerCloud(),
    controlPlane: [{ name: 'cp-1', address: '10.0.0.11', taints }],
  });
  const { values } = JSON.parse(ClusterOutput.of(prod).files()['cluster.json']);
  expect(values).toHaveProperty('hcloudNetwork');
  const pod = prod.cloudControllerManager!.workload.toJson().spec.template.spec;
  expect(tolerates(pod, 'dedicated')).toBe(true);
});
