import { dist, KUBEADM_FILE, staticPod } from './manifests';
import { args, cluster, init, join, testRules, warnedBy } from './support';

type Flags = Record<string, string>;
const url = (member: number, port: number) => `https://192.0.2.2${member}:${port}`;
const list = (...members: number[]) => members.map((n) => `e${n}=${url(n, 2380)}`).join(',');
const CERTIFICATES = { caFile: '/pki/ca.crt', certFile: '/pki/a.crt', keyFile: '/pki/a.key' };

function external(endpoints: string[], files: object = CERTIFICATES) {
  return cluster({ etcd: { external: { endpoints, ...files } } });
}

/** A cluster with a host for each entry, which holds that member's own flags. */
function members(changes: Flags[], config = external([1, 2, 3].map((n) => url(n, 2379)))) {
  const pods = changes.map((own, index) => {
    const n = index + 1;
    const flags = {
      name: `e${n}`,
      'initial-cluster': list(1, 2, 3),
      'initial-advertise-peer-urls': url(n, 2380),
      'listen-peer-urls': url(n, 2380),
      'advertise-client-urls': url(n, 2379),
      'listen-client-urls': url(n, 2379),
      'peer-auto-tls': 'true',
      'auto-tls': 'true',
      ...own,
    };
    const command = ['etcd', ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
    return [
      `hosts/e${n}/etc/kubernetes/manifests/etcd.yaml`,
      [staticPod('etcd', { image: 'etcd:3.6.5-0', command })],
    ];
  });
  return dist({ [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), config], ...Object.fromEntries(pods) });
}
const LOOPBACK = 'https://127.0.0.1:2379';
/** One member that serves clients on loopback, in a record that lists these hosts. */
const onLoopback = (hosts: object) => ({
  ...members(
    [
      {
        'initial-cluster': list(1),
        'advertise-client-urls': LOOPBACK,
        'listen-client-urls': LOOPBACK,
      },
    ],
    external([LOOPBACK]),
  ),
  'cluster.json': dist({}, { hosts })['cluster.json'],
});
const third = (flags: Flags) => members([{}, {}, flags]);
const stacked = (flags: Flags) => [
  init(),
  cluster({ etcd: { local: { extraArgs: args(flags) } } }),
];

testRules({
  'etcd-membership': {
    fails: [
      [third({ name: 'other' }), /other, is not in initial-cluster/],
      [third({ name: 'e2' }), /Two etcd members have the name e2/, /for e2, but initial-advertise/],
      [
        third({ 'initial-advertise-peer-urls': url(4, 2380) }),
        /^error.*but initial-advertise-peer-urls/,
      ],
      [
        third({ 'initial-cluster': `${list(1, 2, 3)},e4=${url(1, 2380)}` }),
        /twice/,
        /e3 and e1 differ/,
      ],
      [third({ 'initial-cluster': list(2, 3) }), /differ in initial-cluster,/],
      [third({ 'initial-cluster-token': 'other' }), /differ in initial-cluster-token/],
      [third({ 'heartbeat-interval': '150' }), /^warning.*heartbeat-interval/],
      [stacked({ name: 'etcd0' }), /etcd0, is not in initial-cluster/],
    ],
    passes: [
      third({ 'initial-cluster': list(3, 1, 2) }),
      warnedBy(
        members([
          {},
          {},
          {},
          { 'initial-cluster': list(1, 2, 3, 4), 'initial-cluster-state': 'existing' },
        ]),
        'etcd-quorum',
      ),
      stacked({ name: 'etcd0', 'initial-cluster': 'etcd0=https://192.0.2.10:2380' }),
    ],
  },
  'etcd-quorum': {
    fails: [
      [members([{}]), /^error.*lists 3 members, and only 1/, 'etcd-endpoints', 'etcd-endpoints'],
      [[external([url(1, 2379), url(2, 2379)])], /^warning.*has 2 members/],
      [
        dist({ [`hosts/cp-2/${KUBEADM_FILE}`]: [join({ controlPlane: {} })] }),
        /^warning.*has 2 members/,
        'join-advertise-address',
      ],
    ],
    passes: [third({}), dist({})],
  },
  'etcd-endpoints': {
    fails: [
      [
        third({ 'advertise-client-urls': url(3, 12379) }),
        /serves clients at https:\/\/192.0.2.23:12379/,
        'etcd-listen',
      ],
      [[external([url(1, 2380)])], /port for peers/],
      [members([{}, {}]), /^warning.*No etcd member advertises/, 'etcd-quorum'],
      [
        members([{ 'client-cert-auth': 'true' }], external([url(1, 2379)], {})),
        /no certFile/,
        'etcd-quorum',
      ],
    ],
    passes: [third({}), [external([url(1, 2379)])]],
  },
  'etcd-listen': {
    fails: [
      [third({ 'listen-peer-urls': 'https://127.0.0.1:2380' }), /listen-peer-urls does not serve/],
      [third({ 'listen-client-urls': 'http://0.0.0.0:2379' }), /listen-client-urls does not serve/],
      [onLoopback({ e1: { role: 'etcd', files: {} } }), /^warning.*of e1 is on loopback/],
    ],
    passes: [third({ 'listen-client-urls': 'https://0.0.0.0:2379' }), onLoopback({})],
  },
});
