// Files that were not written by the library. Whole descriptions are in test/constructs/cloud.
import { Data } from '../../src/core/data';
import { cloudController, dist, env, EXTERNAL, KUBEADM_FILE, object } from './manifests';
import { args, cluster, init, proxy, testRules } from './support';

const FIRST = `hosts/cp-1/${KUBEADM_FILE}`;
const ROUTED = '--cluster-cidr=10.244.0.0/16';
const ROUTED_DUAL = `${ROUTED},fd00:244::/56`;

const controller = (cloud: string, tag: string, ...flags: string[]) =>
  cloudController({
    image: `example.com/cloud-controller-manager:${tag}`,
    args: [`--cloud-provider=${cloud}`, ...flags],
  });
/** As upstream's manifest has it, with no flag that names the cloud. */
const digitalOcean = (tag: string) =>
  cloudController({ image: `digitalocean/digitalocean-cloud-controller-manager:${tag}`, args: [] });
const calico = (spec: Data) =>
  object('Installation', 'default', {
    spec: { calicoNetwork: { ipPools: [{ encapsulation: 'None' }] }, ...spec },
  });
const inCloud = (changes: Data = {}) => init({ nodeRegistration: EXTERNAL, ...changes });
const files = (objects: object[], config: object[] = [inCloud(), cluster()]) =>
  dist({ 'manifests/a.yaml': objects, [FIRST]: config });
const node = (name: string, flags: Record<string, string> = {}) => [
  init({
    nodeRegistration: { name, kubeletExtraArgs: args({ 'cloud-provider': 'external', ...flags }) },
  }),
  cluster(),
];
const WITH_IPV6 = node('cp-1', { 'node-ip': '192.0.2.10,2001:db8::10' });
const healthAt = (healthzBindAddress: string) => [
  inCloud(),
  cluster(),
  proxy({ healthzBindAddress }),
];

testRules({
  'cloud-routes': {
    fails: [
      [[controller('aws', 'v1.33.4', ROUTED_DUAL)], /^error.*aws routes only IPv4/],
      [[controller('aws', 'v1.36.0', ROUTED)], /^warning.*cannot list the routes/],
      [[controller('gce', 'v30.1.4')], /^warning.*NetworkUnavailable/],
      [[controller('azure', 'v1.34.10', ROUTED), calico({})], /^warning.*HostLocal/],
    ],
    passes: [
      [controller('aws', 'v1.34.3', ROUTED_DUAL, '--configure-cloud-routes=false')],
      [controller('aws', 'v1.36.1', ROUTED), calico({ cni: { ipam: { type: 'HostLocal' } } })],
      [controller('gce', 'v30.1.4', ROUTED)],
      [controller('openstack', 'v1.34.1'), calico({})],
    ],
  },
  'cloud-node-address': {
    fails: [
      [files([digitalOcean('v0.1.65')], WITH_IPV6), /^error.*2001:db8::10.*v0\.1\.66/],
      [files([cloudController()], WITH_IPV6), /^error.*ADDRESS_FAMILY/],
      [
        files(
          [digitalOcean('v0.1.66')],
          [inCloud({ localAPIEndpoint: { advertiseAddress: '' } }), cluster()],
        ),
        /^warning.*has no address/,
      ],
    ],
    passes: [
      files([digitalOcean('v0.1.66')], WITH_IPV6),
      files(
        [cloudController({ env: env({ HCLOUD_INSTANCES_ADDRESS_FAMILY: 'dualstack' }) })],
        WITH_IPV6,
      ),
    ],
  },
  'cloud-health-check': {
    fails: [
      [files([digitalOcean('v0.1.66')], healthAt('0.0.0.0:10356')), /healthzBindAddress.*10256/],
      [
        { 'a.yaml': [digitalOcean('v0.1.66')], 'values.yaml': [{ kubeProxyReplacement: true }] },
        /kubeProxyReplacementHealthzBindAddr: Nothing answers/,
      ],
    ],
    passes: [
      files([digitalOcean('v0.1.66')], healthAt('[::]:10256')),
      files([cloudController()], healthAt('127.0.0.1:10256')),
    ],
  },
  'aws-node-name': {
    fails: [[files([controller('aws', 'v1.34.3')]), /nodeRegistration.name: cp-1 is no private/]],
    passes: [
      files([controller('aws', 'v1.34.3')], node('ip-192-0-2-10.ec2.internal')),
      files([controller('aws', 'v1.34.3')], node('cp-1', { 'provider-id': 'aws:///a/i-0123' })),
    ],
  },
});
