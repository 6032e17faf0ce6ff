import { Data } from '../../src/core/data';
import { dist, KUBEADM_FILE, staticPod } from './manifests';
import { RULES } from '../../src/rules/catalog';
import { runRules } from '../../src/rules/engine';
import { args, cluster, groupOf, init, testRules } from './support';

const TRACING = { 'tracing-config-file': '/etc/api/tracing.yaml' };
const volume = (changes: Data = {}) => ({
  name: 'api',
  hostPath: '/etc/api',
  mountPath: '/etc/api',
  ...changes,
});
const api = (flags: Record<string, string>, ...extraVolumes: Data[]) => [
  cluster({ apiServer: { extraArgs: args(flags), extraVolumes } }),
];
const etcd = (flags: Record<string, string>) => [
  cluster({ etcd: { local: { extraArgs: args(flags) } } }),
];
const onHost = (config: object[], files: Record<string, object[]> = {}) =>
  dist({ [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), ...config], ...files });
const pod = (volumeMounts: Data[], volumes: Data[]) => [
  staticPod('kube-vip', { image: 'kube-vip', volumeMounts }, { volumes }),
];

testRules({
  'file-not-mounted': {
    fails: [
      [api(TRACING, volume({ hostPath: '/etc/api/tracing.yaml' })), /in the place of its folder/],
      [api(TRACING), /^error.*Add \/etc\/api to extraVolumes of apiServer/],
      [api(TRACING, volume({ mountPath: '/etc/ap' })), /not mounted/],
      [api(TRACING, volume({ pathType: 'File' })), /pathType File/],
      [
        api(TRACING, volume({ mountPath: '/etc/api/tracing.yaml', pathType: 'DirectoryOrCreate' })),
        /pathType Dir/,
      ],
      [
        api({ 'audit-log-path': '/var/log/audit.log' }),
        /^warning.*lost at each restart/,
        'unusable-value',
      ],
      [
        api({ 'audit-log-path': '/etc/api/audit.log' }, volume({ readOnly: true })),
        /^error.*readOnly/,
        'unusable-value',
      ],
      [
        api({ 'oidc-ca-file': '/etc/kubernetes/pki/../ca.pem' }),
        /not mounted/,
        'conflicting-settings',
      ],
      [
        [cluster({ scheduler: { extraArgs: args({ config: '/etc/kubernetes/scheduler.yaml' }) } })],
        /kube-scheduler pod/,
      ],
      [api({ 'allow-metric-labels-manifest': '/etc/labels.yaml' }), /^warning.*runs without/],
      [etcd({ 'wal-dir': '/mnt/wal' }), /^error.*has no extraVolumes/],
      [
        [staticPod('etcd', { command: ['etcd', '--cert-file=/pki/a.crt'] })],
        /volumeMount/,
        'conflicting-settings',
      ],
      [
        onHost(api({ 'admission-control-config-file': '/etc/api/a.yaml' }, volume()), {
          'hosts/cp-1/etc/api/a.yaml': [
            { plugins: [{ name: 'EventRateLimit', path: '/etc/limits.yaml' }] },
          ],
        }),
        /\/etc\/limits.yaml, which is not mounted/,
        'invalid-config-file',
        'invalid-config-file',
      ],
    ],
    passes: [
      api(TRACING, volume({ mountPath: '/etc/api/' })),
      api({ 'client-ca-file': '/etc/kubernetes/pki/other/ca.crt' }),
      etcd({ 'wal-dir': '/var/lib/etcd/wal' }),
      [cluster({ controllerManager: { extraArgs: args({ 'leader-migration-config': '/a' }) } })],
      [init({ patches: { directory: '/elsewhere' } }), ...api(TRACING)],
    ],
  },
  'file-not-written': {
    fails: [[onHost(api(TRACING, volume())), /which cp-1 does not have/]],
    passes: [
      onHost(api(TRACING, volume({ hostPath: '/srv' })), {
        'hosts/cp-1/srv/tracing.yaml': [
          { apiVersion: 'apiserver.config.k8s.io/v1beta1', kind: 'TracingConfiguration' },
        ],
      }),
      api(TRACING, volume()),
    ],
  },
  'volume-conflict': {
    fails: [
      [api({}, volume(), volume({ mountPath: '/b' })), /have the name api/],
      [api({}, volume(), volume({ name: 'b' })), /have the mountPath/],
      [api({}, volume({ mountPath: '/etc/kubernetes/pki' })), /kubeadm already mounts/],
      [api({}, volume({ name: 'k8s-certs' })), /replaces kubeadm's own/],
      [pod([{ name: 'a', mountPath: '/a' }], []), /has no volume a/],
      [pod([], [{ name: 'a', configMap: { name: 'a' } }]), /cannot have a configMap/],
    ],
    passes: [
      api({}, volume({ name: 'k8s-certs', mountPath: '/etc/kubernetes/pki' })),
      pod([{ name: 'a', mountPath: '/a' }], [{ name: 'a', hostPath: { path: '/a' } }]),
    ],
  },
});

test('a file that is not in the input is said to be unchecked once, by its path on the host', () => {
  const apiServer = {
    extraArgs: args({ 'audit-policy-file': '/audit/policy.yaml' }),
    extraVolumes: [{ name: 'audit', hostPath: '/srv/audit', mountPath: '/audit' }],
  };
  const { unchecked } = runRules(RULES, [groupOf([cluster({ apiServer })])]);
  expect(unchecked.map(({ message }) => message)).toEqual([
    '/srv/audit/policy.yaml, which audit-policy-file names, is not in the input.',
  ]);
});
