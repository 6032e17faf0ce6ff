import { JsonPatch } from 'cdk8s';
import { Calico, Cilium, Cni } from '../../../src';
import { NetworkContext } from '../../../src/constructs/network/cni';
import { STARTUP_TAINTS, tolerates } from '../cloud/support';
import { install, IPV4, IPV6, minor } from './support';

const valuesOf = (cni: Cni, context?: Partial<NetworkContext>) =>
  install(cni, context).documents()[0];
const NAMED_ENDPOINT = { endpoint: { host: 'api.example.com', port: 6443 } };

describe.each([
  ['Cilium', Cilium],
  ['Calico', Calico],
])('%s', (_, Chart) => {
  test('defaults', () => {
    const { text, assembly } = install(new Chart());
    expect(text()).toMatchSnapshot();
    const { images, ports, instructions, facts } = assembly;
    expect({ images, ports, instructions, facts }).toMatchSnapshot();
  });

  test('a mirror moves every image', () => {
    const { text, assembly } = install(new Chart(), { imageMirror: 'mirror.example.com/k8s' });
    expect(text()).toMatchSnapshot();
    expect(assembly.images.filter((image) => !image.startsWith('mirror.example.com/k8s/'))).toEqual(
      [],
    );
  });

  test('records that it replaces kube-proxy', () => {
    const cni = new Chart({ kubeProxyReplacement: true });
    expect(cni.replacesKubeProxy).toBe(true);
    expect(install(cni).assembly.facts.cni?.replacesKubeProxy).toBe(true);
  });

  test('patches apply after values', () => {
    const cni = new Chart({ values: { extra: { a: 1, b: 1 } } });
    const { documents } = install(cni);
    cni.addJsonPatch(JsonPatch.replace('/extra/b', 2));
    expect(documents()[0].extra).toEqual({ a: 1, b: 2 });
  });

  test.each(['latest', '1.2.3', '1.20.0; true'])('refuses the chart version %s', (chartVersion) => {
    expect(() => install(new Chart({ chartVersion }))).toThrow(
      'prod/cni: cni.chartVersion cannot be',
    );
  });
});

describe('Cilium', () => {
  test('takes its ranges from the nodes and reaches the API directly', () => {
    const values = valuesOf(new Cilium({ kubeProxyReplacement: true }), { nodeCount: 1 });
    expect(values).toMatchObject({
      ipam: { mode: 'kubernetes' },
      k8sServiceHost: '10.0.0.10',
      k8sServicePort: 8443,
      kubeProxyReplacement: true,
      operator: { replicas: 1 },
    });
    expect(STARTUP_TAINTS.every((taint) => tolerates(values.operator, taint))).toBe(true);
  });

  test('values are merged key by key', () => {
    const { operator } = valuesOf(new Cilium({ values: { operator: { replicas: 3 } } }));
    expect(operator).toEqual({ replicas: 3, tolerations: expect.any(Array) });
  });

  test.each([
    ['native', false],
    ['direct', true],
  ] as const)('%s routing covers both families', (routing, autoDirectNodeRoutes) => {
    expect(valuesOf(new Cilium({ routing }), { podCidrs: [IPV6, IPV4] })).toMatchObject({
      routingMode: 'native',
      autoDirectNodeRoutes,
      ipv4NativeRoutingCIDR: IPV4,
      ipv6NativeRoutingCIDR: IPV6,
      ipv6: { enabled: true },
    });
  });

  test('tunnels over IPv6 only where the release can', () => {
    expect(valuesOf(new Cilium(), { podCidrs: [IPV6] })).toMatchObject({
      ipv4: { enabled: false },
      underlayProtocol: 'ipv6',
    });
    expect(() => install(new Cilium(), { podCidrs: [IPV6], ...minor(29) })).toThrow(
      'cannot tunnel over IPv6',
    );
  });
});

describe('Calico', () => {
  const networkOf = (cni: Cni, context?: Partial<NetworkContext>) =>
    valuesOf(cni, context).installation.calicoNetwork;

  test('has a pool for each range, without host bits and with no IPIP for IPv6', () => {
    const network = networkOf(new Calico({ encapsulation: 'IPIP' }), {
      podCidrs: ['10.244.1.0/16', IPV6],
    });
    expect(network).toMatchObject({
      bgp: 'Enabled',
      ipPools: [
        { cidr: IPV4, encapsulation: 'IPIP' },
        { cidr: IPV6, encapsulation: 'VXLAN' },
      ],
    });
  });

  test.each([
    [false, 'ipvs', 'Iptables'],
    [false, 'nftables', 'Nftables'],
    [true, undefined, 'BPF'],
  ])('replacement %s with kube-proxy %s is %s', (kubeProxyReplacement, kubeProxyMode, plane) => {
    expect(networkOf(new Calico({ kubeProxyReplacement }), { kubeProxyMode }).linuxDataplane).toBe(
      plane,
    );
  });

  test('never looks the API up in cluster DNS, which waits for it', () => {
    expect(valuesOf(new Calico(), NAMED_ENDPOINT)).not.toHaveProperty('kubernetesServiceEndpoint');
    const cni = new Calico({ kubeProxyReplacement: true });
    expect(valuesOf(cni, { ...NAMED_ENDPOINT, ...minor(35) })).toMatchObject({
      kubernetesServiceEndpoint: { host: 'api.example.com', port: '6443' },
      dnsPolicy: 'Default',
    });
    expect(() => install(cni, NAMED_ENDPOINT)).toThrow(
      'would look up api.example.com in cluster DNS',
    );
  });

  test('applies the CRDs first, from the release that has them apart', () => {
    const [crds, chart] = install(new Calico({ chartVersion: '3.32.1' })).assembly.instructions[0]
      .commands!;
    expect(crds).toMatch(
      /^helm template crds crd.projectcalico.org.v1 .* v3.32.1 \| kubectl apply --server-side/,
    );
    expect(chart).toMatch(/--version v3.32.1 .* dist\/prod\/helm\/tigera-operator.values.yaml$/);
  });
});
