import { JsonPatch } from 'cdk8s';
import { Flannel, FlannelProps } from '../../../src';
import { NetworkContext } from '../../../src/constructs/network/cni';
import { envOf, STARTUP_TAINTS, tolerates } from '../cloud/support';
import { install, IPV4, IPV6 } from './support';

function flannel(props?: FlannelProps, context?: Partial<NetworkContext>) {
  const { documents, assembly } = install(new Flannel(props), context);
  const [config, daemonSet] = documents().slice(-2);
  const { spec: pod, metadata } = daemonSet.spec.template;
  const network = JSON.parse(config.data['net-conf.json']);
  return { network, pod, metadata, flanneld: pod.containers[0], assembly };
}

test('defaults', () => {
  const { text, assembly } = install(new Flannel());
  expect(text()).toMatchSnapshot();
  expect(assembly.facts.cni).toEqual({ name: 'flannel' });
});

test('starts on a new node without kube-proxy', () => {
  const { pod, flanneld } = flannel();
  expect(STARTUP_TAINTS.every((taint) => tolerates(pod, taint))).toBe(true);
  expect(envOf(flanneld)).toMatchObject({
    KUBERNETES_SERVICE_HOST: '10.0.0.10',
    KUBERNETES_SERVICE_PORT: '8443',
  });
});

test.each([
  [['172.20.0.0/14'], { Network: '172.20.0.0/14' }],
  [[IPV6], { EnableIPv4: false, EnableIPv6: true, IPv6Network: IPV6 }],
  [[IPV6, IPV4], { Network: IPV4, EnableIPv6: true, IPv6Network: IPV6 }],
])('agrees with the pod ranges %j', (podCidrs, expected) => {
  expect(flannel({}, { podCidrs }).network).toEqual({
    ...expected,
    EnableNFTables: false,
    Backend: { Type: 'vxlan' },
  });
});

test.each<[FlannelProps, string[], string[]]>([
  [{}, [IPV4], ['--iface=$(NODE_IP)']],
  [{}, [IPV6, IPV4], []],
  [{ interfaceName: '$(POD_NAME)' }, [IPV4], ['--iface=$$(POD_NAME)']],
  [{ extraArgs: { 'iface-regex': '^en' } }, [IPV4], ['--iface-regex=^en']],
])('%j on %j picks the interface with %j', (props, podCidrs, expected) => {
  const { args } = flannel(props, { podCidrs }).flanneld;
  expect(args.filter((arg: string) => arg.startsWith('--iface'))).toEqual(expected);
});

test.each<[FlannelProps['backend'], string[]]>([
  ['vxlan', ['8472/udp']],
  ['wireguard', ['51820/udp', '51821/udp']],
  ['host-gw', []],
])('%s needs the ports %j', (backend, ports) => {
  expect(
    flannel({ backend }, { podCidrs: [IPV4, IPV6] }).assembly.ports.map(({ port }) => port),
  ).toEqual(ports);
});

test('a config change rolls the pods', () => {
  const changed = flannel({ mtu: 1400, nftables: true });
  expect(changed.network).toMatchObject({ EnableNFTables: true, Backend: { MTU: 1400 } });
  expect(changed.metadata.annotations).not.toEqual(flannel().metadata.annotations);
});

test('a mirror moves every image', () => {
  const { pod } = flannel({}, { imageMirror: 'mirror.example.com' });
  const registries = [...pod.initContainers, ...pod.containers].map((c) => c.image.split('/')[0]);
  expect(registries).toEqual(Array(3).fill('mirror.example.com'));
});

test('patches reach every cluster that shares the instance, whenever they are added', () => {
  const cni = new Flannel();
  const first = install(cni);
  cni.addJsonPatch(JsonPatch.add('/spec/minReadySeconds', 7));
  const second = install(cni);
  expect([first, second].map(({ documents }) => documents().at(-1).spec.minReadySeconds)).toEqual([
    7, 7,
  ]);
});

test.each<[object, string]>([
  [{ selector: {} }, 'selector cannot be {}'],
  [{ mtu: 0 }, 'cni.mtu cannot be 0'],
  [{ pluginImage: '' }, 'cni.pluginImage cannot be ""'],
])('refuses %j', (props, message) => {
  expect(() => flannel(props)).toThrow(`prod/cni: ${message}`);
});
