import { SECRET } from '../../../src/model/placeholder';
import { imported, synthesized } from './apps';
import { args, cluster, DISCOVERY, init, join, kubelet, proxy, TOKEN } from './documents';

function roundTrip(...documents: object[]) {
  const app = imported(documents);
  return { ...app, output: synthesized(app.source) };
}

describe("none of the library's defaults slips in", () => {
  test('to the cluster', () => {
    const { output } = roundTrip(init(), cluster());
    const { clusterName, networking, apiServer } = output.the('ClusterConfiguration');

    expect([clusterName, networking.podSubnet, apiServer]).toEqual([
      'kubernetes',
      undefined,
      undefined,
    ]);
    expect(output.the('InitConfiguration').nodeRegistration).toEqual({ name: 'cp-1' });
    expect(output.the('ConfigMap').metadata.name).toBe('kube-proxy');
    expect(output.the('DaemonSet').spec.template.metadata.annotations).toBeUndefined();
    expect(Object.keys(output.files).join()).not.toMatch(/containerd|sysctl|install-kubernetes/);
  });

  test('to an IPv6 cluster', () => {
    const { output } = roundTrip(
      init({ localAPIEndpoint: { advertiseAddress: 'fd00::10' } }),
      cluster({ networking: { serviceSubnet: 'fd00:96::/112' } }),
    );
    expect(output.the('KubeProxyConfiguration').bindAddress).toBe('::');
    expect(output.the('ClusterConfiguration').networking.podSubnet).toBeUndefined();
  });

  test('to an endpoint without a port, or to a node without an advertised address', () => {
    const nodeRegistration = { name: 'cp-1', kubeletExtraArgs: args({ 'node-ip': '192.0.2.10' }) };
    const { output } = roundTrip(
      init({ localAPIEndpoint: { bindPort: 8443 }, nodeRegistration }),
      cluster({ controlPlaneEndpoint: 'api.example.com' }),
    );
    expect(output.the('ClusterConfiguration').controlPlaneEndpoint).toBe('api.example.com:8443');
    expect(output.the('InitConfiguration').localAPIEndpoint).toEqual({ bindPort: 8443 });
  });

  test('to nodes without names', () => {
    const { output, source } = roundTrip(init({ nodeRegistration: {} }), cluster(), join());
    expect(source).toContain("cluster.addNodePool('workers');");
    expect(output.kubeadm.flatMap((each) => each.nodeRegistration ?? [])).toEqual([{}, {}]);
  });

  test('to a join that finds the cluster by a file, and brings its own certificates', () => {
    const own = {
      discovery: { file: { kubeConfigPath: '/root/cluster.conf' } },
      controlPlane: { localAPIEndpoint: { advertiseAddress: '192.0.2.11', bindPort: 6443 } },
    };
    expect(roundTrip(join(own)).output.kubeadm).toEqual([join({ ...own, nodeRegistration: {} })]);
  });
});

describe('any combination of documents', () => {
  test.each([
    ['Cluster', [cluster()]],
    ['Cluster', [init()]],
    ['Cluster', [cluster(), join()]],
    ['KubeadmInit', [cluster({ controlPlaneEndpoint: undefined }), proxy({ mode: 'ipvs' })]],
    ['KubeadmInit', [kubelet({ maxPods: 20 })]],
    ['KubeadmInit', [proxy({ mode: 'ipvs' })]],
    ['KubeadmJoin', [join(), join({ nodeRegistration: { name: 'db-1' } })]],
  ])('gives a %s (%#)', (construct, documents) => {
    const { source, output } = roundTrip(...documents);
    expect(source).toContain(`new ${construct}(`);
    for (const document of documents as any[]) {
      const { discovery, controlPlaneEndpoint, ...rest } = document;
      const isIt = ({ kind, nodeRegistration }: any) =>
        kind === rest.kind && nodeRegistration?.name === rest.nodeRegistration?.name;
      expect(output.kubeadm.find(isIt)).toMatchObject(rest);
      expect(JSON.stringify(output.kubeadm)).toContain(
        controlPlaneEndpoint ?? discovery?.bootstrapToken.apiServerEndpoint ?? '',
      );
    }
  });

  test('a KubeletConfiguration beside a Join never had an effect', () => {
    const { source, notes } = imported([join(), kubelet({ maxPods: 20 })]);
    expect(source).not.toContain('maxPods');
    expect(notes).toMatch(/not carried over: in.yaml:\d+: "kubeadm join" ignores this/);
  });
});

describe('versions', () => {
  test('a cluster older than the library is held at its version', () => {
    const old = {
      kubernetesVersion: 'v1.21.14',
      dns: { type: 'CoreDNS' },
      apiServer: { extraArgs: { 'event-ttl': '2h' } },
    };
    const { output, notes } = roundTrip(init({}, 'v1beta2'), cluster(old, 'v1beta2'));

    expect(output.the('ClusterConfiguration')).toMatchObject({
      apiVersion: 'kubeadm.k8s.io/v1beta3',
      kubernetesVersion: 'v1.21.14',
      apiServer: old.apiServer,
    });
    expect(output.the('DaemonSet').spec.template.spec.containers[0].image).toMatch(/:v1.21.14$/);
    expect(notes).toContain('The library starts at 1.27.0');
    expect(notes).not.toContain('dns.type');
  });

  test.each([
    ['stable-1.30', 'v1beta3', '1.30.0'],
    [1.3, 'v1beta3', '1.30.0'],
    [undefined, 'v1beta3', '1.30.0'],
  ])('%s in %s is taken for %s, and that is said', (kubernetesVersion, api, taken) => {
    const documents = [cluster({ kubernetesVersion }, api)];
    expect(imported(documents).source).toContain(`kubernetesVersion: '${taken}'`);
    expect(imported(documents).notes).toContain(`no full version. The app has ${taken}`);
    expect(imported(documents, { kubernetesVersion: '1.29.4' }).source).toContain("'1.29.4'");
  });

  test('an unknown field is left out, unless the release is newer than the tables', () => {
    const documents = (kubernetesVersion: string) => [
      cluster({ kubernetesVersion }),
      kubelet({ fresh: { a: 1 } }),
    ];
    const known = roundTrip(...documents('v1.34.3'));
    expect(known.output.the('KubeletConfiguration').fresh).toBeUndefined();
    expect(known.notes).toMatch(/in.yaml:\d+ \(fresh\): KubeletConfiguration has no such field/);
    expect(roundTrip(...documents('v1.99.0')).output.the('KubeletConfiguration').fresh).toEqual({
      a: 1,
    });
  });

  test('a field of v1beta4 does not come to life from a v1beta3 file', () => {
    const { source } = imported([cluster({ encryptionAlgorithm: 'ECDSA-P256' }, 'v1beta3')]);
    expect(source).not.toContain('ECDSA');
  });
});

describe('values', () => {
  test('flags that a map cannot hold go through clusterConfig', () => {
    const extraArgs = [...args({ 'api-audiences': 'a' }), ...args({ 'api-audiences': '$(B)' })];
    const { output } = roundTrip(init(), cluster({ apiServer: { extraArgs } }));
    expect(output.the('ClusterConfiguration').apiServer).toEqual({ extraArgs });
  });

  test('what has an option uses it', () => {
    const flags = { 'node-ip': '192.0.2.10', 'node-labels': 'a=b', 'provider-id': 'test://1' };
    const { source } = imported([
      init({ nodeRegistration: { name: 'cp-1', kubeletExtraArgs: args(flags) } }),
      cluster({
        etcd: {
          local: {
            imageTag: '3.6.5-0',
            extraArgs: args({ 'heartbeat-interval': 250, 'election-timeout': 2500 }),
          },
        },
      }),
    ]);
    expect(source).toContain(
      "{ name: 'cp-1', address: '192.0.2.10', providerId: 'test://1', labels: { a: 'b' } }",
    );
    expect(source).toContain("etcd: { version: '3.6.5', latencyMs: 25 }");
  });

  test('a value of the wrong type is named, not dropped in silence', () => {
    const { notes } = imported([
      cluster({ apiServer: { certSANs: 'one' } }),
      kubelet({ maxPods: 'many' }),
    ]);
    expect(notes).toMatch(/\(apiServer.certSANs\): This must be a list/);
    expect(notes).toMatch(/\(maxPods\): This must be a whole number/);
  });

  test('an error that the cluster already has is listed with its line, and the way out works', () => {
    const { source, notes } = imported([
      init(),
      cluster({ networking: { podSubnet: '192.0.0.0/16' } }),
    ]);
    const waiver = /^error: in.yaml:13: range-contains-node: .* with (waivers: .*)\.$/m.exec(
      notes,
    )?.[1];

    expect(() => synthesized(source)).toThrow('range-contains-node');
    expect(
      synthesized(source.replace('podCidrs', `${waiver}, podCidrs`)).the('DaemonSet'),
    ).toBeDefined();
  });
});

test('no secret is printed, wherever it stands', () => {
  const key = 'fe'.repeat(32);
  const secrets = [
    TOKEN,
    'second.0123456789abcde1',
    'tlstok.0123456789abcde2',
    key,
    'hunter2',
    'swordfish',
    'opensesame',
  ];
  const { source, notes, output } = roundTrip(
    init({
      bootstrapTokens: [{ token: TOKEN, description: `join with ${TOKEN}` }, { token: secrets[1] }],
      certificateKey: key,
      [`token:${TOKEN}`]: 1,
    }),
    cluster({
      apiServer: {
        extraEnvs: args({
          HTTPS_PROXY: 'http://me:hunter2@proxy:3128',
          DB_PASSWORD: 'swordfish',
          KEY_FILE: '/key',
        }),
      },
    }),
    kubelet({
      staticPodURL: 'https://example.com/pods',
      staticPodURLHeader: { 'X-Auth': ['opensesame'] },
    }),
    join({ discovery: { bootstrapToken: DISCOVERY, tlsBootstrapToken: secrets[2] } }),
  );

  expect(secrets.filter((secret) => (source + notes).includes(secret))).toEqual([]);
  expect(output.the('ClusterConfiguration').apiServer.extraEnvs).toEqual(
    args({
      HTTPS_PROXY: SECRET.value('HTTPS_PROXY'),
      DB_PASSWORD: SECRET.value('DB_PASSWORD'),
      KEY_FILE: '/key',
    }),
  );
  expect(output.the('JoinConfiguration').discovery.tlsBootstrapToken).toBe(
    SECRET.value('tlsBootstrapToken'),
  );
  expect(notes).toMatch(/^to do: .*"values".*extraToken.*HTTPS_PROXY, DB_PASSWORD/m);
});
