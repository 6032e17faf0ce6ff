// What hosts do with the kernel's links, addresses and routes, in a network namespace of their own.
import { loadAll } from 'js-yaml';
import { installDebian } from '../../../projenrc/programs/install';
import { ClusterProps } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { PrivateRoot } from '../../support/private-root';
import { clusterWith, outputOf } from '../../support/synth';

jest.setTimeout(120_000);

const DUAL_STACK = { serviceCidrs: ['10.96.0.0/12', 'fd00:10:96::/112'] };
const LINKS = `ip link add eth0 up type veth peer eth1
  ip link set eth1 up
  ip address add 192.0.2.7/24 dev eth0
  ip route add default via 192.0.2.1`;

let root: PrivateRoot;
beforeAll(() => installDebian(['iproute2', 'python3', 'procps']));
beforeEach(() => (root = new PrivateRoot()));
afterEach(() => root.remove());

function install(props: Partial<ClusterProps>): void {
  const { record, hostText } = outputOf(
    clusterWith({ controlPlaneEndpoint: '10.0.0.10:6443', ...props }),
  );
  for (const [file, { mode }] of Object.entries<any>(record.hosts['cp-1'].files)) {
    root.write(file, hostText('cp-1', file), parseInt(mode, 8));
  }
}

describe('node-address', () => {
  const byRange = { controlPlane: [{ name: 'cp-1', addressFrom: { cidr: '10.0.0.0/24' } }] };
  const byLink = { controlPlane: [{ name: 'cp-1', addressFrom: { interfaceName: 'eth1' } }] };
  const run = (addresses: string[], args = '') =>
    root.run(
      [
        LINKS,
        ...addresses.map((address) => `ip address add ${address} dev eth1 nodad 2>/dev/null`),
        `node-address ${args}`,
      ].join('\n'),
    );

  test.each<[string, Partial<ClusterProps>, string[], string]>([
    ['a range', byRange, ['10.0.0.5/24', '10.0.1.5/24'], '10.0.0.5'],
    ['a range, as a /32', byRange, ['10.0.0.5/32'], '10.0.0.5'],
    [
      "a range, beside the API's floating address",
      byRange,
      ['10.0.0.10/32', '10.0.0.5/24'],
      '10.0.0.5',
    ],
    ["a range, at the API's own address", byRange, ['10.0.0.10/24'], '10.0.0.10'],
    ['an interface', byLink, ['10.0.0.5/24', 'fd00::5/64'], '10.0.0.5'],
    [
      'an interface, in both families',
      { ...byLink, ...DUAL_STACK },
      ['10.0.0.5/24', 'fd00::5/64'],
      '10.0.0.5,fd00::5',
    ],
    [
      'an IPv6 range',
      {
        controlPlane: [{ name: 'cp-1', addressFrom: { cidr: 'fd00::/64' } }],
        controlPlaneEndpoint: 'api.test:6443',
      },
      ['10.0.0.5/24', 'fd00::5/64'],
      'fd00::5',
    ],
  ])('finds the address in %s, and fills in nothing else', async (_, props, addresses, found) => {
    for (const kubernetesVersion of ['1.30.14', '1.34.3']) {
      install({
        ...props,
        kubernetesVersion,
        scheduler: { extraArgs: { 'bind-address': '0.0.0.0' } },
      });
      const expected = loadAll(await root.sh(`cat ${HOST_PATH.kubeadmConfig}`)) as any[];
      const [{ localAPIEndpoint, nodeRegistration }] = expected;
      localAPIEndpoint.advertiseAddress = found.split(',')[0];
      nodeRegistration.kubeletExtraArgs = Array.isArray(nodeRegistration.kubeletExtraArgs)
        ? [{ name: 'node-ip', value: found }]
        : { 'node-ip': found };

      expect(loadAll((await run(addresses, HOST_PATH.kubeadmConfig)).stdout)).toEqual(expected);
    }
  });

  test.each<[Partial<ClusterProps>, string[], string]>([
    [byRange, ['10.0.1.5/24'], 'one address in 10.0.0.0/24, and this host has: none.'],
    [byRange, ['10.0.0.5/24', '10.0.0.6/24'], 'this host has: 10.0.0.5 10.0.0.6.'],
    [
      { ...byLink, ...DUAL_STACK },
      ['10.0.0.5/24'],
      'one IPv6 address on eth1, and this host has: none.',
    ],
    [
      { controlPlane: [{ name: 'cp-1', addressFrom: { interfaceName: "e'$(id)" } }] },
      [],
      "one IPv4 address on e'$(id), and",
    ],
  ])('refuses no match and several', async (props, addresses, message) => {
    install(props);
    expect(await run(addresses, HOST_PATH.kubeadmConfig)).toMatchObject({
      status: 1,
      stdout: '',
      output: expect.stringContaining(message),
    });
  });

  test('keeps the addresses of a node that runs', async () => {
    install(byRange);
    root.write('/etc/kubernetes/kubelet.conf', 'kind: Config');
    root.write('/var/lib/kubelet/kubeadm-flags.env', 'KUBELET_KUBEADM_ARGS="--node-ip=10.0.0.5"\n');
    root.write(
      '/etc/kubernetes/manifests/kube-apiserver.yaml',
      '    - --advertise-address=192.0.2.7\n',
    );
    const { stdout } = await run(['10.0.0.5/24', '10.0.0.6/24'], HOST_PATH.kubeadmConfig);

    expect(loadAll(stdout)[0]).toMatchObject({
      localAPIEndpoint: { advertiseAddress: '192.0.2.7' },
      nodeRegistration: { kubeletExtraArgs: [{ name: 'node-ip', value: '10.0.0.5' }] },
    });
  });
});

describe('a default route from router advertisements', () => {
  const ADVERTISE = `
import socket, struct
router = socket.socket(socket.AF_INET6, socket.SOCK_RAW, socket.IPPROTO_ICMPV6)
router.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, 255)
router.sendto(struct.pack("!BBHBBHII", 134, 0, 0, 64, 0, 1800, 0, 0), ("ff02::1", 0, 0, socket.if_nametoindex("eth1")))`;
  // Each run has a new network, as after a reboot. Its /proc/sys/net is that network's.
  const withRouter = (script: string) =>
    root.sh(`mount -t proc proc /proc
      sysctl -qw net.ipv6.conf.{all,default}.{forwarding=0,accept_dad=0} net.ipv6.conf.default.accept_ra=1
      read -r router < <(unshare --net sh -c 'echo $$; exec sleep 60')
      ip link add eth0 up type veth peer eth1 netns $router
      nsenter -n -t $router sh -c 'ip link set eth1 up; ip address add fe80::1/64 dev eth1 nodad'
      advertise() {
        for _ in {1..30}; do
          nsenter -n -t $router python3 /root/advertise.py 2>/dev/null || true
          [[ -z $(ip -6 route show default) ]] || break
          sleep 0.1
        done
      }
      ${script}
      ip -6 route show default`);
  const FORWARD = 'sysctl -qw net.ipv6.conf.all.forwarding=1';
  const KEEP = `eval "$(sed -n '/^keep_advertised_routes() {/,/^}/p' ${HOST_PATH.bootstrapScript})"; keep_advertised_routes`;

  beforeEach(() => {
    install(DUAL_STACK);
    root.write('/root/advertise.py', ADVERTISE);
  });

  test('is lost by forwarding alone', async () => {
    expect(await withRouter(`advertise; ip -6 route show default; ${FORWARD}; echo then`)).toMatch(
      /proto ra.*\nthen\n$/,
    );
  });

  test('is kept, also at the next boot', async () => {
    expect(await withRouter(`advertise; ${KEEP}; ${FORWARD}`)).toContain('proto ra');
    const boot = 'sysctl -q -p /etc/sysctl.d/99-zy-accept-ra.conf';
    expect(await withRouter(`${boot}; ${FORWARD}; advertise`)).toContain('proto ra');
  });

  test('arrives when the script ran before the first advertisement', async () => {
    const ipv4 = 'ip address add 192.0.2.7/24 dev eth0; ip route add default via 192.0.2.1';
    expect(await withRouter(`${ipv4}; ${KEEP}; ${FORWARD}; advertise`)).toContain('proto ra');
  });
});
