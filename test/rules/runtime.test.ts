import { cluster, init, record, testRules, warnedBy } from './support';

const CRI_O = 'unix:///var/run/crio/crio.sock';
const CONFIG = '/etc/kubernetes/kubeadm.yaml';

function host(kubernetesVersion: string, more: object, criSocket?: string) {
  const files = { [CONFIG]: { mode: '0600' } };
  return {
    'cluster.json': record({ hosts: { 'cp-1': { role: 'control-plane', files, ...more } } }),
    [`hosts/cp-1${CONFIG}`]: [
      init({ nodeRegistration: { criSocket } }),
      cluster({ kubernetesVersion }),
    ],
  };
}
const named = (version: string, entry: string, criSocket?: string) =>
  host(version, { packages: [entry] }, criSocket);
const CONFIGURED = { steps: { start_containerd: {} } };

testRules({
  'containerd-version': {
    fails: [
      [
        named('1.38.0', 'containerd.io=1.7.28'),
        /^error.*1\.38 needs 2\.0 or later/,
        'newer-version',
      ],
      [
        named('1.38.0', 'containerd=1:1.7.24~ds1-6'),
        /^error.*containerd 1\.7\.24/,
        'newer-version',
      ],
      [named('1.36.3', 'containerd.io=1.7.28'), /^warning.*lists 2\.2 or later/],
    ],
    passes: [
      warnedBy(named('1.38.0', 'containerd.io=2.3.6'), 'newer-version'),
      warnedBy(named('1.38.0', 'containerd>=2.0'), 'newer-version'),
      warnedBy(named('1.38.0', 'containerd.io=1.7.28', CRI_O), 'newer-version'),
      named('1.36.3', 'containerd'),
    ],
  },
  'other-runtime': {
    fails: [[host('1.34.3', CONFIGURED, CRI_O), /^warning.*crio\.sock.*configureContainerd/]],
    passes: [
      host('1.34.3', {}, CRI_O),
      host('1.34.3', CONFIGURED, 'unix:///var/run/containerd/containerd.sock'),
    ],
  },
});
