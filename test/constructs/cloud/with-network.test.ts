// Whole descriptions in which a cloud, the CNI and the nodes must agree.
import {
  AwsCloud,
  AzureCloud,
  Calico,
  Cilium,
  ClusterProps,
  DigitalOceanCloud,
  Flannel,
  GcpCloud,
  GenericCloud,
  HetznerCloud,
  OpenStackCloud,
} from '../../../src';
import { clusterWith, findingsOf, outputOf } from '../../support/synth';
import { PROVIDERS } from './support';

type Props = Partial<ClusterProps>;

const NODE = { name: 'ip-10-0-0-11.ec2.internal', address: '10.0.0.11' };
const DUAL_STACK = { controlPlane: [{ ...NODE, secondaryAddress: 'fd00:1::11' }] };
const PUBLIC = { controlPlane: [{ ...NODE, address: '203.0.113.11' }] };
const NO_ADDRESS = { controlPlane: [{ name: 'cp-1' }] };
const on = (minor: number) => ({ kubernetesVersion: `1.${minor}.4` });

const ROUTED = {
  hcloud: new HetznerCloud({ network: { name: 'prod', routes: true } }),
  aws: new AwsCloud({ routes: true }),
  gce: new GcpCloud({ routes: true }),
  azure: new AzureCloud({ routes: true }),
  openstack: new OpenStackCloud({ routes: true }),
  generic: new GenericCloud({ name: 'other', image: 'example.com/ccm:v1', routes: true }),
};
const BARE_CALICO = { encapsulation: 'None' } as const;
const NO_PROXY = { kubeProxyReplacement: true };

const described = (props: Props) =>
  clusterWith({
    ...on(36),
    controlPlaneEndpoint: '10.0.0.10:6443',
    controlPlane: [NODE],
    workers: [],
    ...props,
  });
const findings = (props: Props) =>
  findingsOf(described(props)).map(
    ({ severity, rule, message }) => `${severity} ${rule}: ${message}`,
  );
const calicoOf = (props: Props) =>
  outputOf(described({ cni: new Calico(), ...props })).documents(
    'helm/tigera-operator.values.yaml',
  )[0].installation;

test.each<[RegExp, Props]>([
  [/^error cloud-routes: hcloud routes only IPv4/, { ...DUAL_STACK, cloud: ROUTED.hcloud }],
  [/^error cloud-routes: aws routes only IPv4/, { ...DUAL_STACK, cloud: ROUTED.aws }],
  [/^warning cloud-routes: gce routes only IPv4/, { ...DUAL_STACK, cloud: ROUTED.gce }],
  [/^warning cloud-routes: Release 1\.34.* cannot list/, { ...on(34), cloud: ROUTED.aws }],
  [/^warning cloud-routes: Release 1\.35.* cannot list/, { ...on(35), cloud: ROUTED.aws }],
  [
    /^warning cloud-routes: .* NetworkUnavailable/,
    { ...on(31), cloud: new GcpCloud(), cni: new Flannel() },
  ],
  [
    /^warning cloud-routes: .* blocks of its own/,
    {
      cloud: ROUTED.aws,
      cni: new Calico({
        ...BARE_CALICO,
        values: { installation: { cni: { ipam: { type: 'Calico' } } } },
      }),
    },
  ],
  [
    /^error cloud-node-address: .* no IPv6 .* fd00:1::11/,
    { ...DUAL_STACK, ...on(34), cloud: new DigitalOceanCloud() },
  ],
  [
    /^error cloud-node-address: .* no IPv6/,
    { ...DUAL_STACK, cloud: new HetznerCloud({ addressFamily: 'ipv4' }) },
  ],
  [
    /^warning cloud-node-address: cp-1 has no address/,
    { ...NO_ADDRESS, cloud: new HetznerCloud({ network: { name: 'prod', cidr: '10.0.0.0/16' } }) },
  ],
  [
    /^warning cloud-node-address: cp-1 has no address/,
    { ...NO_ADDRESS, cloud: new DigitalOceanCloud() },
  ],
  [
    /^warning cloud-health-check: .* digitalocean/,
    { ...on(31), cloud: new DigitalOceanCloud(), cni: new Calico(NO_PROXY) },
  ],
  [
    /^warning cloud-health-check: .* gce/,
    {
      cloud: new GcpCloud(),
      cni: new Cilium({ ...NO_PROXY, values: { kubeProxyReplacementHealthzBindAddr: '' } }),
    },
  ],
  [
    /^warning cloud-health-check/,
    { cloud: new GcpCloud(), kubeProxy: { config: { healthzBindAddress: '127.0.0.1:10256' } } },
  ],
  ...['cp-1', 'ip-10-0-0-11'].map((name): [RegExp, Props] => [
    new RegExp(`^warning aws-node-name: ${name} is no`),
    { cloud: new AwsCloud(), controlPlane: [{ ...NODE, name }] },
  ]),
])('finds only %s', (pattern, props) => {
  expect(findings(props)).toEqual([expect.stringMatching(pattern)]);
});

test.each<[string, Props]>([
  ['dual-stack routes on Azure', { ...DUAL_STACK, cloud: ROUTED.azure }],
  ['dual-stack routes on OpenStack', { ...DUAL_STACK, cloud: ROUTED.openstack }],
  ['routes on AWS before 1.34', { ...on(33), cloud: ROUTED.aws }],
  ['GCP without routes from 1.32', { ...on(32), cloud: new GcpCloud() }],
  ['IPv6 on DigitalOcean from 1.35', { ...DUAL_STACK, ...on(35), cloud: new DigitalOceanCloud() }],
  ['public Hetzner servers with no address', { ...NO_ADDRESS, cloud: new HetznerCloud() }],
  [
    'an address that is found at boot',
    {
      cloud: new DigitalOceanCloud(),
      controlPlane: [{ name: 'cp-1', addressFrom: { cidr: '10.0.0.0/24' } }],
    },
  ],
  [
    "AWS's other ways to find a node",
    {
      cloud: new AwsCloud(),
      workers: [
        { name: 'i-0123456789abcdef0' },
        { name: 'ip-10-0-0-32.eu-west-1.compute.internal' },
        { name: 'db-1', providerId: 'aws:///eu-west-1a/i-0123' },
      ],
    },
  ],
])('finds nothing in %s', (_, props) => {
  expect(findings(props)).toEqual([]);
});

test.each(Object.entries(ROUTED))('Calico follows the ranges that %s routes', (_, cloud) => {
  const props = { cloud, cni: new Calico(BARE_CALICO) };
  expect(calicoOf(props)).toMatchObject({
    cni: { type: 'Calico', ipam: { type: 'HostLocal' } },
    calicoNetwork: { bgp: 'Disabled' },
  });
  expect(findings(props)).toEqual([]);
  expect(calicoOf({ cloud })).not.toHaveProperty('cni');
});

test('without cloud routes, Calico keeps its own IPAM and BGP', () => {
  const calico = calicoOf({ cloud: new OpenStackCloud(), cni: new Calico(BARE_CALICO) });
  expect([calico.cni, calico.calicoNetwork.bgp]).toEqual([undefined, 'Enabled']);
});

const [INTERNAL, FIRST] = [{ kubernetes: 'NodeInternalIP' }, { firstFound: true }];

test.each<[string, Props, (object | undefined)[]]>([
  ['public Hetzner servers', { ...PUBLIC, cloud: new HetznerCloud() }, [FIRST, undefined]],
  ['a Hetzner network', { ...DUAL_STACK, cloud: new HetznerCloud() }, [INTERNAL, FIRST]],
  [
    'a dedicated server outside that network',
    { ...PUBLIC, cloud: new HetznerCloud({ robot: true, network: {} }) },
    [FIRST, undefined],
  ],
  ['DigitalOcean', { ...DUAL_STACK, cloud: new DigitalOceanCloud() }, [INTERNAL, FIRST]],
  ['AWS', { ...DUAL_STACK, cloud: new AwsCloud() }, [INTERNAL, INTERNAL]],
  ['no cloud', PUBLIC, [INTERNAL, undefined]],
])('with %s, Calico asks for an InternalIP only where there is one', (_, props, expected) => {
  const network = calicoOf(props).calicoNetwork;
  expect([network.nodeAddressAutodetectionV4, network.nodeAddressAutodetectionV6]).toEqual(
    expected,
  );
});

test.each(Object.entries(PROVIDERS))(
  'without kube-proxy, %s gets its health checks',
  (name, cloud) => {
    const probes = ['digitalocean', 'gce'].includes(name);
    const [cilium, calico] = [Cilium, Calico].map((Cni) =>
      described({ cloud, cni: new Cni(NO_PROXY) }),
    );
    const { documents, files } = outputOf(cilium);
    expect(documents('helm/cilium.values.yaml')[0].kubeProxyReplacementHealthzBindAddr).toBe(
      probes ? '0.0.0.0:10256' : undefined,
    );
    expect(files['README.md'].includes('10256/tcp')).toBe(probes);
    expect(outputOf(calico).files['README.md']).toContain('10256/tcp');
    expect([cilium, calico].flatMap(findingsOf)).toEqual([]);
  },
);

test.each(Object.entries(PROVIDERS))('on %s, only a pool of AWS is renamed', (name, cloud) => {
  const cluster = described({ cloud });
  cluster.addNodePool('general');
  const { script } = outputOf(cluster);
  expect([NODE.name, 'general'].map((host) => script(host).includes('/etc/hostname'))).toEqual([
    false,
    name === 'aws',
  ]);
});
