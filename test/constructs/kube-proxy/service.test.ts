import { KubeProxyService, KubeProxyServiceProps } from '../../../src';
import { clusterWith, errorsOf, FACTS, outputOf, ownChart } from '../../support/synth';

const UNIT = '/etc/systemd/system/kube-proxy.service';
const ENVIRONMENT = '/etc/default/kube-proxy';

function service(props: Partial<KubeProxyServiceProps> = {}) {
  return new KubeProxyService(ownChart(), 'node', {
    ...FACTS,
    podCidrs: ['10.244.0.0/16'],
    ...props,
  });
}

test('defaults', () => {
  const construct = service();
  const { files, record } = outputOf(construct);
  expect(
    Object.fromEntries(Object.entries(files).filter(([path]) => path.includes('/etc/'))),
  ).toMatchSnapshot();
  expect(Object.values(record.certificates)).toEqual([
    { authority: 'cluster', commonName: 'system:kube-proxy', usages: ['client'] },
  ]);
  expect(errorsOf(construct)).toEqual([]);
});

test('in a cluster it replaces the DaemonSet, on named nodes and on pools', () => {
  const cluster = clusterWith({ kubeProxyService: { mode: 'nftables' } });
  cluster.addNodePool('pool');
  const output = outputOf(cluster);
  expect(cluster.toJson()).toEqual([]);
  expect(output.kubeadm('cp-1').Init.skipPhases).toEqual(['addon/kube-proxy']);
  expect(output.hostText('worker-1', ENVIRONMENT)).toContain('--hostname-override=worker-1');
  expect(output.hostText('pool', ENVIRONMENT)).not.toContain('hostname-override');
  expect(errorsOf(cluster)).toEqual([]);
});

test('once absent, the script removes it and the DaemonSet is back', () => {
  const cluster = clusterWith({ kubeProxyService: { present: false } });
  const output = outputOf(cluster);
  expect(output.hostHas('worker-1', UNIT)).toBe(false);
  expect(output.script('worker-1')).toContain('systemctl disable --now kube-proxy.service');
  expect(cluster.toJson().map(({ kind }) => kind)).toContain('DaemonSet');
});

test('a flag is escaped for both of the times that systemd reads it', () => {
  const output = outputOf(service({ extraArgs: { vmodule: 'a b"$c' } }));
  expect(output.hostText('node', ENVIRONMENT)).toContain(String.raw`--vmodule=a\\ b\\\"\$c"`);
});

test.each<[any, string]>([
  [{ extraArgs: { v: '1\nExecStart=x' } }, 'extraArgs.v cannot be'],
  [{ certFile: '/etc/proxy.crt' }, 'keyFile is missing'],
  [{ tokenFile: '/etc/token' }, 'auth cannot be "certificate". /etc/token would not be used'],
  [{ binaryPath: 'kube-proxy' }, 'binaryPath cannot be "kube-proxy"'],
])('%j is refused', (props, message) => {
  expect(() => service(props)).toThrow(`mine/node: ${message}`);
});
