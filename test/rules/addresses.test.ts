import { Data } from '../../src/core/data';
import { checkClusters } from '../../src/rules';
import { apartFromSupport } from '../support/findings';
import { CONNECTED_RANGE_OVERLAP } from '../../src/rules/ranges/connected-range-overlap';
import { cloudController, cni, dist, env, KUBEADM_FILE, object } from './manifests';
import {
  args,
  cluster,
  groupOf,
  init,
  join,
  kubelet,
  proxy,
  summary,
  testRules,
  warnedBy,
} from './support';

const DUAL_PODS = '10.244.0.0/16,fd00:244::/56';
const DUAL_SERVICES = '10.96.0.0/12,fd00:96::/112';

function ranges(
  podSubnet: string | null,
  serviceSubnet?: string | null,
  flags: Record<string, string> = {},
) {
  return cluster({
    networking: { podSubnet, serviceSubnet },
    controllerManager: { extraArgs: args(flags) },
  });
}
const masked = (pods: string, flags: Record<string, string>) => [ranges(pods, undefined, flags)];
const withNodeIp = (ip: string) =>
  join({ nodeRegistration: { kubeletExtraArgs: args({ 'node-ip': ip }) } });
const flannel = (config: Data, pods: string | null = '10.244.0.0/16') => ({
  'a.yaml': [ranges(pods)],
  'b.yaml': [object('ConfigMap', 'flannel', { data: { 'net-conf.json': JSON.stringify(config) } })],
});
const chart = (name: string, values: Data) => dist({ [`helm/${name}.values.yaml`]: [values] });
const calicoPool = (cidr: string) =>
  chart('calico', { installation: { calicoNetwork: { ipPools: [{ cidr }] } } });

testRules({
  'range-syntax': {
    fails: [
      [[ranges('10.244.0.0')], /not a CIDR/],
      [[ranges('10.244.0.0/16, fd00::/56')], /" fd00::\/56"/],
      [[ranges(null, '10.0.0.0/16,10.1.0.0/16')], /two ranges of one family/],
      [masked('10.244.0.0/16', { 'cluster-cidr': 'pods' }), /cluster-cidr has "pods"/],
    ],
    passes: [[ranges(DUAL_PODS, DUAL_SERVICES)], [ranges('')]],
  },
  'range-start': {
    fails: [[[ranges('10.244.1.0/16')], /means 10.244.0.0\/16/]],
    passes: [[cluster()]],
  },
  'range-size': {
    fails: [
      [[ranges(null, '10.96.0.0/11')], /more than 2\^20/],
      [[ranges(null, 'fd00::/64')], /more than 2\^20/],
      [[ranges(null, '10.96.0.0/29')], /too few/],
    ],
    passes: [[ranges(null, '10.96.0.0/28')], [ranges(null, 'fd00::/108')]],
  },
  'reserved-range': {
    fails: [[[ranges('169.254.0.0/16')], /link-local/]],
    passes: [[ranges('100.64.0.0/10')]],
  },
  'node-mask': {
    fails: [
      [[ranges('10.244.0.0/25')], /smaller than one node's \/24/],
      [
        masked('10.244.0.0/25', { 'node-cidr-mask-size': '26' }),
        /\/24 block.*node-cidr-mask-size-ipv4/,
        'max-pods',
      ],
      [masked('10.244.0.0/16', { 'node-cidr-mask-size': '12' }), /\/12 block/],
      [masked('10.244.0.0/16', { 'node-cidr-mask-size': '33' }), /not the length/],
      [[ranges('fd00::/47', 'fd01::/112')], /more than 16 bits/],
      [
        [ranges(DUAL_PODS, DUAL_SERVICES, { 'node-cidr-mask-size': '24' })],
        /smaller than one node's/,
        /two families/,
      ],
      [masked('10.244.0.0/16', { 'node-cidr-mask-size-ipv6': '64' }), /no IPv6 range/],
      [[ranges(null, null, { 'allocate-node-cidrs': 'true' })], /no podSubnet/],
    ],
    passes: [
      warnedBy(masked('10.244.0.0/25', { 'node-cidr-mask-size-ipv4': '26' }), 'max-pods'),
      masked('10.244.0.0/25', { 'allocate-node-cidrs': 'false' }),
    ],
  },
  'node-capacity': {
    fails: [
      [[init(), ranges('10.244.0.0/24'), join()], /^error.*that 2 nodes/],
      [[ranges('10.244.0.0/24')], /^warning/],
    ],
    passes: [[init(), ranges('10.244.0.0/23'), join()]],
  },
  'max-pods': {
    fails: [
      [[cluster(), kubelet({ maxPods: 255 })], /only 254/],
      [masked('10.244.0.0/16', { 'node-cidr-mask-size': '26' }), /maxPods is 110.*only 62/],
      [
        [cluster(), join({ nodeRegistration: { kubeletExtraArgs: args({ 'max-pods': '300' }) } })],
        /300/,
      ],
    ],
    passes: [
      [cluster(), kubelet({ maxPods: 250 })],
      [ranges(null), kubelet({ maxPods: 400 })],
    ],
  },
  'pod-service-overlap': {
    fails: [
      [[ranges('10.100.0.0/16', null)], /^error.*the default serviceSubnet/],
      [[ranges('10.96.0.0/12')], /^error/],
      [[ranges('10.0.0.0/8')], /^warning/],
    ],
    passes: [[ranges('10.112.0.0/12')]],
  },
  'range-contains-node': {
    fails: [
      [[cluster(), withNodeIp('10.100.0.5')], /serviceSubnet.*node-ip of worker-1/],
      [[cluster({ controlPlaneEndpoint: '10.244.0.9:6443' })], /the controlPlaneEndpoint/],
      [
        dist({}, { hosts: { e: { addresses: ['10.244.0.1', '10.244.0.2'], files: {} } } }),
        /address of e, and 1 more/,
      ],
    ],
    passes: [[init(), cluster(), withNodeIp('10.112.0.5')]],
  },
  'address-family': {
    fails: [
      [
        [cluster({ apiServer: { extraArgs: args({ 'advertise-address': 'fd00::1' }) } })],
        /^error.*advertise-address/,
        'flag-instead-of-field',
      ],
      [
        [init({ localAPIEndpoint: { advertiseAddress: 'fd00::1' } }), ranges(null, null)],
        /^error.*advertiseAddress/,
      ],
      [[ranges('fd00::/56')], /^error.*podSubnet is IPv6/],
      [[ranges('10.244.0.0/16', DUAL_SERVICES)], /^warning/],
      [[cluster(), withNodeIp('fd00::5')], /^warning.*node-ip/],
    ],
    passes: [
      [init(), ranges(DUAL_PODS, DUAL_SERVICES), withNodeIp('192.0.2.5,fd00::5')],
      [ranges(DUAL_PODS)],
    ],
  },
  'cluster-dns': {
    fails: [
      [[cluster(), kubelet({ clusterDNS: ['10.32.0.10'] })], /^error.*Use 10.96.0.10/],
      [[cluster(), kubelet({ clusterDNS: ['10.96.0.2'] })], /^warning/],
      [[cluster(), kubelet({ clusterDNS: ['10.96.0.10', '192.0.2.53'] })], /^warning/],
    ],
    passes: [
      [cluster(), kubelet({ clusterDNS: ['169.254.20.10'] })],
      [cluster({ dns: { disabled: true } }), kubelet({ clusterDNS: ['10.96.0.2'] })],
    ],
  },
  'cluster-domain': {
    fails: [
      [
        [
          cluster({ networking: { dnsDomain: 'k8s.example' } }),
          kubelet({ clusterDomain: 'cluster.local' }),
        ],
        /^error/,
      ],
    ],
    passes: [
      [cluster(), kubelet({ clusterDomain: 'cluster.local.' })],
      [kubelet({ clusterDomain: 'other' })],
    ],
  },
  'range-flag': {
    fails: [
      [masked('10.244.0.0/16', { 'cluster-cidr': '10.245.0.0/16' }), /cluster-cidr 10.245/],
      [
        [
          cluster({
            apiServer: { extraArgs: args({ 'service-cluster-ip-range': '10.32.0.0/16' }) },
          }),
        ],
        /kube-apiserver/,
      ],
      [
        dist({ 'manifests/a.yaml': [cloudController({ args: ['--cluster-cidr=10.42.0.0/16'] })] }),
        /Deployment ccm/,
        'external-cloud-provider',
      ],
    ],
    passes: [masked('10.244.0.0/16', { 'cluster-cidr': '10.244.0.0/16' })],
  },
  'proxy-cluster-cidr': {
    fails: [
      [[cluster(), proxy({ clusterCIDR: '10.96.0.0/12' })], /is the service range/],
      [[ranges(DUAL_PODS), proxy({ clusterCIDR: '10.244.0.0/16' })], /does not cover/],
    ],
    passes: [[cluster(), proxy({ clusterCIDR: '10.244.0.0/16' })]],
  },
  'cni-range': {
    fails: [
      [flannel({ Network: '10.42.0.0/16' }), /^error.*Flannel's Network/],
      [flannel({ Network: '10.244.0.0/16' }, null), /allocates none/],
      [flannel({ Network: '10.244.0.0/16' }, DUAL_PODS), /^warning.*IPv6 off/],
      [calicoPool('192.168.0.0/16'), /Calico's pool 192.168/],
      [
        dist({
          'manifests/a.yaml': [cni({ env: env({ CALICO_IPV4POOL_CIDR: '192.168.0.0/16' }) })],
        }),
        /Calico's pool/,
      ],
      [chart('cilium', { debug: {} }), /Cilium's default pool 10.0.0.0\/8/],
      [
        chart('cilium', { ipam: { mode: 'kubernetes' }, ipv4NativeRoutingCIDR: '10.0.0.0/16' }),
        /^warning/,
      ],
    ],
    passes: [
      flannel({ Network: '10.244.0.0/16' }),
      calicoPool('10.244.0.0/17'),
      chart('cilium', { ipam: { mode: 'kubernetes' } }),
    ],
  },
});

describe(CONNECTED_RANGE_OVERLAP.id, () => {
  function member(name: string, pods: string, services: string, network = 'vpn', facts: Data = {}) {
    const files = { [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), ranges(pods, services)] };
    return groupOf(dist(files, { name, connectedNetworks: [network], ...facts }), name);
  }
  const first = member('a', '10.244.0.0/16', '10.96.0.0/16');
  const beside = (...others: ReturnType<typeof member>[]) =>
    apartFromSupport(checkClusters([first, ...others])).map(summary);

  test('finds a range inside a connected cluster, past others that are apart', () => {
    expect(
      beside(
        member('b', '10.1.0.0/16', '10.2.0.0/16'),
        member('c', '10.244.8.0/21', '10.3.0.0/16'),
      ),
    ).toEqual([
      expect.stringMatching(
        /^error connected-range-overlap.*10.244.8.0\/21 overlaps podSubnet 10.244.0.0\/16 of a/,
      ),
    ]);
  });

  test('only warns of two service ranges', () => {
    expect(beside(member('b', '10.1.0.0/16', '10.96.0.0/16'))).toEqual([
      expect.stringMatching(/^warning/),
    ]);
  });

  test('passes clusters on other networks, and a waiver', () => {
    const waivers = [{ rule: CONNECTED_RANGE_OVERLAP.id, reason: 'NAT' }];
    expect(beside(member('b', '10.244.0.0/16', '10.96.0.0/16', 'other'))).toEqual([]);
    expect(beside(member('b', '10.244.0.0/16', '10.96.0.0/16', 'vpn', { waivers }))).toEqual([]);
  });
});
