// test/real/options puts many more values to this rule, and to a real API server.
import { Data, merge } from '../../src/core/data';
import { HOST_PATH } from '../../src/model/host-paths';
import { dist, KUBEADM_FILE, object, staticPod, workload } from './manifests';
import { cluster, init, testRules } from './support';

const applying = (...objects: Data[]) => dist({ 'manifests/a.yaml': objects });
const app = (container: Data, pod: Data = {}) => workload('Deployment', 'app', container, pod);
const withSpec = (spec: Data) => merge(app({}), { spec });
const inMinor = (minor: number, one: Data) => ({
  ...applying(one),
  [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), cluster({ kubernetesVersion: `v1.${minor}.0` })],
});
const ABOVE_LIMIT = { resources: { requests: { memory: '1G' }, limits: { memory: '900Mi' } } };
const ODD_VARIABLE = app({ env: [{ name: '1 a', value: '' }] });
const MOUNT = { volumeMounts: [{ name: 'data', mountPath: '/data' }] };

testRules({
  'invalid-object': {
    fails: [
      [
        applying(app(ABOVE_LIMIT)),
        /^error.*above its limit of 900Mi, so the API server refuses the Deployment/,
      ],
      [
        applying(app({}, { tolerations: [{ key: 'a', operator: 'Exists', value: 'b' }] })),
        /beside Exists/,
      ],
      [applying(app(MOUNT)), /no volume data/],
      [applying(withSpec({ selector: { matchLabels: { a: 'b' } } })), /does not match/],
      [applying({ ...app({}), spec: { replicas: 3 } }), /^warning.*unless it already exists/],
      [
        applying(object('Widget', 'a', { metadata: { name: 'a', labels: { a: 1 } } })),
        /labels.a has the wrong type/,
      ],
      [
        applying(object('ConfigMap', 'a', { data: { a: 'x'.repeat(2 ** 20 + 1) } })),
        /within 1024 KiB/,
      ],
      [inMinor(31, ODD_VARIABLE), /no digit first/],
      [inMinor(35, object('Service', '1st')), /a letter first/],
      [
        dist({ 'hosts/cp-1/etc/kubernetes/manifests/a.yaml': [staticPod('a', ABOVE_LIMIT)] }),
        /the kubelet refuses the Pod/,
      ],
      [
        dist({
          [`hosts/cp-1${HOST_PATH.bootstrapSecrets}/a.yaml`]: [object('Secret', 'My_Token')],
        }),
        /My_Token/,
      ],
    ],
    passes: [
      applying(app({ resources: { requests: { cpu: '1000m' }, limits: { cpu: 1 } } })),
      applying(
        merge(workload('StatefulSet', 'app', MOUNT), {
          spec: { volumeClaimTemplates: [{ metadata: { name: 'data' } }] },
        }),
      ),
      applying(object('Widget', 'Any:Name')),
      inMinor(32, ODD_VARIABLE),
      inMinor(36, object('Service', '1st')),
      [app(ABOVE_LIMIT)],
    ],
  },
});
