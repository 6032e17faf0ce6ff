import { imported, synthesized } from './apps';
import {
  cluster,
  clusterDump,
  configMap,
  DAEMON_SET_EDITS,
  daemonSet,
  init,
  kubelet,
  list,
  node,
  proxyDump,
} from './documents';

const CONTROL_PLANE = node('cp-1', '192.0.2.10');

function roundTrip(...objects: object[]) {
  const app = imported([list(...objects)]);
  return { ...app, output: synthesized(app.source) };
}

test('a cluster that runs has no file that could found it again', () => {
  const { output, source } = roundTrip(
    clusterDump(),
    configMap('kubelet-config', { kubelet: kubelet({ maxPods: 20 }) }),
    CONTROL_PLANE,
  );
  expect(source).toContain('initialized: true');
  expect(output.kubeadm.map(({ kind }) => kind)).toEqual([
    'JoinConfiguration',
    'ClusterConfiguration',
    'KubeletConfiguration',
  ]);
  expect(output.the('KubeletConfiguration').maxPods).toBe(20);
});

test('nodes keep their labels, taints and runtime, and get no node-ip that they did not have', () => {
  const own = { key: 'example.com/db', value: 'yes', effect: 'NoSchedule' };
  const { output, notes } = roundTrip(
    clusterDump(),
    node('cp-1', '192.0.2.10', { taints: [] }),
    node('db-1', '192.0.2.31', {
      labels: { 'example.com/disk': 'ssd', 'node-role.kubernetes.io/db': '' },
      taints: [own, { key: 'node.kubernetes.io/unreachable', effect: 'NoExecute' }],
      runtime: 'cri-o://1.33.0',
    }),
  );
  const [controlPlane, worker] = output.kubeadm;

  expect(controlPlane.nodeRegistration).toEqual({ name: 'cp-1', taints: [] });
  expect(controlPlane.controlPlane.localAPIEndpoint.advertiseAddress).toBe('192.0.2.10');
  expect(worker.nodeRegistration).toEqual({
    name: 'db-1',
    criSocket: 'unix:///var/run/crio/crio.sock',
    taints: [own],
    kubeletExtraArgs: [{ name: 'node-labels', value: 'example.com/disk=ssd' }],
  });
  expect(notes).toContain('The labels node-role.kubernetes.io/db, whose');
});

test("a kubelet's address and cloud flag are read from its annotation", () => {
  const annotations = { 'alpha.kubernetes.io/provided-node-ip': '192.0.2.10' };
  const { source } = imported([clusterDump(), node('cp-1', '192.0.2.10', { annotations })]);
  expect(source).toContain("controlPlane: [{ name: 'cp-1', address: '192.0.2.10' }]");
  expect(source).toContain("kubelet: { extraArgs: { 'cloud-provider': 'external' } }");
});

test('the dump wins over the file that founded the cluster, which still describes its node', () => {
  const first = init({
    nodeRegistration: { ignorePreflightErrors: ['NumCPU'], imagePullSerial: false },
  });
  const { source, notes } = imported([
    first,
    cluster({ kubernetesVersion: 'v1.33.1' }),
    clusterDump(),
    CONTROL_PLANE,
  ]);

  expect(source).toContain("kubernetesVersion: '1.34.3'");
  expect(notes).toMatch(/not carried over: in.yaml:\d+: The app has the ClusterConfiguration at/);
  expect(synthesized(source).the('JoinConfiguration').nodeRegistration).toEqual({
    name: 'cp-1',
    ...(first as any).nodeRegistration,
  });
});

test("without an endpoint, kube-proxy's kubeconfig says where the one API server is", () => {
  const { output } = roundTrip(
    clusterDump({ controlPlaneEndpoint: undefined }),
    proxyDump({}, 'https://192.0.2.77:8443'),
    CONTROL_PLANE,
  );
  expect(output.the('ClusterConfiguration').controlPlaneEndpoint).toBeUndefined();
  expect(output.the('JoinConfiguration').controlPlane.localAPIEndpoint).toEqual({
    advertiseAddress: '192.0.2.77',
    bindPort: 8443,
  });
});

test("a note says that the app lacks an encrypted cluster's keys", () => {
  const extraArgs = [{ name: 'encryption-provider-config', value: '/etc/kubernetes/pki/enc.yaml' }];
  const note = 'to do: The cluster encrypts its data with the keys in /etc/kubernetes/pki/enc.yaml';
  expect(roundTrip(clusterDump({ apiServer: { extraArgs } }), CONTROL_PLANE).notes).toContain(note);
  expect(roundTrip(clusterDump(), CONTROL_PLANE).notes).not.toContain('encrypts');
});

describe('kube-proxy', () => {
  test("stays kubeadm's when its config is not known", () => {
    const { output, notes } = roundTrip(clusterDump(), daemonSet(), CONTROL_PLANE);
    expect(output.objects).toEqual([]);
    expect(output.the('ClusterConfiguration').proxy).toBeUndefined();
    expect(notes).toContain('not carried over: kube-proxy, whose ConfigMap is not among the files');
  });

  test('stays off when kubeadm skipped it', () => {
    const { output } = roundTrip(clusterDump({ proxy: { disabled: true } }), CONTROL_PLANE);
    expect(output.objects).toEqual([]);
    expect(output.the('ClusterConfiguration').proxy).toEqual({ disabled: true });
  });

  test.each(DAEMON_SET_EDITS)('keeps its DaemonSet after %s', (name, edit) => {
    const { output, source } = roundTrip(
      clusterDump(),
      proxyDump(),
      daemonSet(edit),
      CONTROL_PLANE,
    );
    expect(output.the('DaemonSet').spec).toEqual(daemonSet(edit).spec);
    expect(source.includes('JsonPatch')).toBe(name === 'settings without an option');
  });

  test('keeps a kubeconfig of its own, and an empty clusterCIDR', () => {
    const dump = proxyDump({ clusterCIDR: '' }, 'https://192.0.2.10:6443');
    const { output } = roundTrip(
      clusterDump({ networking: { podSubnet: '10.244.0.0/16' } }),
      dump,
      CONTROL_PLANE,
    );
    expect(output.the('ConfigMap').data['kubeconfig.conf']).toBe(dump.data['kubeconfig.conf']);
    expect(output.the('KubeProxyConfiguration').clusterCIDR).toBe('');
  });

  test('is a construct of its own when nothing else is given', () => {
    const { output, source } = roundTrip(proxyDump({ mode: 'ipvs' }), daemonSet());
    expect(source).toContain("new KubeProxy(chart, 'kube-proxy', {\n  kubernetesVersion: '1.34.3'");
    expect(output.the('KubeProxyConfiguration').mode).toBe('ipvs');
  });

  test('brings no secret into the manifests', () => {
    const withSecrets = daemonSet(({ containers: [container] }) => {
      container.env.push({ name: 'HTTPS_PROXY', value: 'http://me:hunter2@proxy' });
      container.command.push('--master=https://me:hunter2@api.example.com');
    });
    const { output, source, notes } = roundTrip(
      clusterDump(),
      proxyDump({}, undefined, { token: 'hunter2' }),
      withSecrets,
      CONTROL_PLANE,
    );

    expect(source + notes).not.toContain('hunter2');
    expect(output.the('DaemonSet').spec.template.spec.containers[0].env[1].valueFrom).toEqual({
      secretKeyRef: { name: 'kube-proxy-env', key: 'HTTPS_PROXY' },
    });
    expect(notes).toMatch(/\(data.kubeconfig.conf\): This holds a secret/);
    expect(notes).toContain('An argument or annotation of the kube-proxy DaemonSet');
  });
});
