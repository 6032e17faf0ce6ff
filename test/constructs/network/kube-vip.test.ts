import { JsonPatch } from 'cdk8s';
import { envOf } from '../cloud/support';
import { withKubeVip } from './support';

const MANIFEST = 'etc/kubernetes/manifests/kube-vip.yaml';
const address = '10.0.0.10';

test('each control plane gets the same static pod, and a worker none', () => {
  const files = withKubeVip({ address }).files();
  expect(files[`hosts/cp-1/${MANIFEST}`]).toMatchSnapshot();
  expect(files[`hosts/cp-2/${MANIFEST}`]).toBe(files[`hosts/cp-1/${MANIFEST}`]);
  expect(files[`hosts/worker/${MANIFEST}`]).toBeUndefined();
});

test.each([
  [34, 'cp-1', true],
  [34, 'cp-2', false],
  [28, 'cp-1', false],
])('on 1.%i, %s starting on super-admin.conf is %s', (minor, host, expected) => {
  const script = withKubeVip({ address }, minor).files()[
    `hosts/${host}/usr/local/sbin/bootstrap-node.sh`
  ];
  expect(script.includes('super-admin.conf')).toBe(expected);
});

test('options, the mirror and patches reach the pod', () => {
  const options = { address: 'fd00::10', interfaceName: 'eth1', env: { vip_leaseduration: '30' } };
  const { pod, files } = withKubeVip(options, 34, 'mirror.example.com');
  const [container] = pod.toJson().spec.containers;
  expect(container.image).toBe('mirror.example.com/kube-vip/kube-vip:v1.2.3');
  expect(envOf(container)).toMatchObject({
    address: 'fd00::10',
    port: '8443',
    vip_subnet: '128',
    vip_interface: 'eth1',
    vip_leaseduration: '30',
  });
  pod.addJsonPatch(JsonPatch.add('/spec/containers/0/imagePullPolicy', 'Never'));
  expect(files()[`hosts/cp-2/${MANIFEST}`]).toContain('imagePullPolicy: Never');
});

test.each<[object, string]>([
  [{}, 'kubeVip.address is missing'],
  [{ address: '10.0.0.10/24' }, 'kubeVip.address cannot be "10.0.0.10/24"'],
  [{ address, interfaceName: 'eth 0' }, 'kubeVip.interfaceName cannot be "eth 0"'],
])('refuses %j', (options, message) => {
  expect(() => withKubeVip(options as any)).toThrow(`prod: ${message}`);
});
