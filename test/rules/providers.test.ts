import { Data } from '../../src/core/data';
import {
  cloudController,
  dist,
  env,
  EXTERNAL,
  KUBEADM_FILE,
  object,
  staticPod,
  workload,
} from './manifests';
import { cluster, init, proxy, testRules } from './support';

type Variables = Record<string, string>;
const FIRST = `hosts/cp-1/${KUBEADM_FILE}`;
const NETWORK = { HCLOUD_NETWORK: 'private' };
const NO_ROUTES = { ...NETWORK, HCLOUD_NETWORK_ROUTES_ENABLED: 'false' };
const ROUTED = ['--cloud-provider=hcloud', '--cluster-cidr=10.244.0.0/16'];
const IN_CLOUD = [init({ nodeRegistration: EXTERNAL }), cluster()];
const IPVS = { [FIRST]: [...IN_CLOUD, proxy({ mode: 'ipvs' })] };
const NATIVE = {
  'helm/cilium.values.yaml': [{ routingMode: 'native', ipam: { mode: 'kubernetes' } }],
};

const hetzner = (variables: Variables, container: Data = {}, cloud: Data = {}) =>
  dist(
    {
      [FIRST]: IN_CLOUD,
      'manifests/a.yaml': [cloudController({ env: env(variables), args: ROUTED, ...container })],
    },
    { cloud: { name: 'hcloud', ...cloud } },
  );

function kubeVip(
  variables: Variables = {},
  kubeconfig = 'super-admin.conf',
  config: object[] = [init(), withVip()],
) {
  const container = {
    image: 'ghcr.io/kube-vip/kube-vip:v1.2.3',
    env: env({ cp_enable: 'true', address: '192.0.2.100', ...variables }),
    volumeMounts: [{ name: 'k', mountPath: '/etc/kubernetes/admin.conf' }],
  };
  const volumes = [{ name: 'k', hostPath: { path: `/etc/kubernetes/${kubeconfig}` } }];
  return dist({
    [FIRST]: config,
    'hosts/cp-1/etc/kubernetes/manifests/kube-vip.yaml': [
      staticPod('kube-vip', container, { volumes }),
    ],
  });
}

function withVip(changes: Data = {}) {
  return cluster({ controlPlaneEndpoint: '192.0.2.100:6443', ...changes });
}
const withIpvs = (variables: Variables, ipvs: Data = {}) =>
  kubeVip(variables, undefined, [init(), withVip(), proxy({ mode: 'ipvs', ipvs })]);
const ARP_SERVICES = { svc_enable: 'true', vip_arp: 'true' };

testRules({
  'hetzner-routes': {
    fails: [
      [hetzner({ ...NETWORK, ROBOT_ENABLED: 'true' }), /^error.*ROBOT_ENABLED/],
      [hetzner(NETWORK, { args: ['--cloud-provider=hcloud'] }), /^error.*no IPv4 --cluster-cidr/],
      [{ ...hetzner(NO_ROUTES), ...NATIVE }, /^warning.*routes natively/],
    ],
    passes: [hetzner({ ...NO_ROUTES, ROBOT_ENABLED: 'true' }), { ...hetzner(NETWORK), ...NATIVE }],
  },
  'hetzner-network': {
    fails: [
      [
        hetzner(NETWORK, {}, { networkCidr: '10.0.0.0/16' }),
        /podSubnet.*outside the Hetzner network/,
      ],
      [hetzner(NO_ROUTES, {}, { subnetCidrs: ['10.244.0.0/24'] }), /overlaps the Hetzner subnet/],
      [
        {
          ...hetzner(NETWORK, {}, { networkCidr: '10.0.0.0/8' }),
          [FIRST]: [init({ localAPIEndpoint: { advertiseAddress: '192.168.0.2' } })],
        },
        /private address 192.168.0.2/,
        'external-cloud-provider',
      ],
    ],
    passes: [
      hetzner(NETWORK, {}, { networkCidr: '10.0.0.0/8', subnetCidrs: ['10.0.0.0/24'] }),
      hetzner(NO_ROUTES, {}, { networkCidr: '10.0.0.0/16' }),
    ],
  },
  'hetzner-settings': {
    fails: [
      [hetzner({}, { image: 'hcloud-cloud-controller-manager:v1.26.0' }), /v1.30.1 or newer/],
      [hetzner({ HCLOUD_LOAD_BALANCERS_HEALTH_CHECK_RETRIES: '0' }), /^warning.*as not set/],
      [hetzner({ HCLOUD_DEBUG: 'yes' }), /true or false/],
      [hetzner({ HCLOUD_LOAD_BALANCERS_HEALTH_CHECK_INTERVAL: '10' }), /with a unit/],
      [hetzner({ HCLOUD_INSTANCES_ADDRESS_FAMILY: 'both' }), /dualstack/],
      [
        hetzner({
          HCLOUD_LOAD_BALANCERS_LOCATION: 'fsn1',
          HCLOUD_LOAD_BALANCERS_NETWORK_ZONE: 'eu-central',
        }),
        /exclude/,
      ],
    ],
    passes: [hetzner({ HCLOUD_DEBUG: 'true', ROBOT_CACHE_TIMEOUT: '1m30s' })],
  },
  'hetzner-ipvs': {
    fails: [[{ ...hetzner(NETWORK), ...IPVS }, /DISABLE_PRIVATE_INGRESS/]],
    passes: [
      {
        ...hetzner({ ...NETWORK, HCLOUD_LOAD_BALANCERS_DISABLE_PRIVATE_INGRESS: 'true' }),
        ...IPVS,
      },
      hetzner(NETWORK),
    ],
  },
  'kube-vip-init': {
    fails: [
      [kubeVip({}, 'admin.conf'), /^error.*hostPath.path: kube-vip uses admin.conf/],
      [
        dist({
          'manifests/a.yaml': [
            workload('DaemonSet', 'vip', { image: 'kube-vip', env: env({ cp_enable: 'true' }) }),
          ],
        }),
        /^error.*not a static pod/,
      ],
    ],
    passes: [
      kubeVip(),
      kubeVip({}, 'admin.conf', [withVip()]),
      kubeVip(
        {},
        'admin.conf',
        [init(), withVip({ kubernetesVersion: '1.28.0' })].map((each) => ({
          ...each,
          apiVersion: 'kubeadm.k8s.io/v1beta3',
        })),
      ),
    ],
  },
  'kube-vip-address': {
    fails: [
      [kubeVip({ address: '192.0.2.10' }), /already belongs to cp-1/],
      [kubeVip({ address: '192.0.2.101' }), /the controlPlaneEndpoint is 192.0.2.100/],
      [kubeVip({ port: '8443' }), /port 8443/],
      [
        kubeVip({}, undefined, [init(), withVip({ controlPlaneEndpoint: '192.0.2.100:443' })]),
        /port 443 must be/,
      ],
      [
        kubeVip({}, undefined, [init(), withVip({ controlPlaneEndpoint: '' })]),
        /no controlPlaneEndpoint/,
      ],
    ],
    passes: [kubeVip(), kubeVip({}, undefined, [init(), cluster()])],
  },
  'ipvs-virtual-address': {
    fails: [
      [withIpvs(ARP_SERVICES), /kube-vip announces.*strictARP/],
      [
        dist({ ...IPVS, 'manifests/a.yaml': [object('L2Advertisement', 'a')] }),
        /MetalLB/,
        'external-cloud-provider',
      ],
      [withIpvs({ lb_enable: 'true' }), /excludeCIDRs/],
    ],
    passes: [
      withIpvs(
        { ...ARP_SERVICES, lb_enable: 'true' },
        { strictARP: true, excludeCIDRs: ['192.0.2.100/32'] },
      ),
      withIpvs({}),
    ],
  },
});
