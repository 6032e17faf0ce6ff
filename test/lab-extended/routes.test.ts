// Each change here is refused, and then made by the safe route that the refusal prints.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { condaBin } from '../../projenrc/programs/install';
import { Cluster, Cni, HostFile } from '../../src';
import {
  apply,
  APPLY,
  applyUntil,
  expectInSync,
  failing,
  problems,
  RESTORE,
  SECRETS,
  serviceAccountToken,
  userOfToken,
} from '../lab/commands';
import { configMapNames, installFromLab, processes, QUICK_STOP } from '../lab/operations';
import {
  BUSYBOX_IMAGE,
  Deployment,
  Lab,
  LabClusterProps,
  labSuite,
  LOAD_BALANCER,
  startWeb,
  until,
  untilWebAnswers,
} from '../support/lab';
import { labPackages } from '../support/lab/machine';

const [OLD, NEW] = ['1.31.4', '1.32.3'];
const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const [FIRST, SECOND] = [1, 2].map((n) => ({ name: `w-${n}`, address: `10.77.0.3${n}` }));
const REPOSITORY = 'http://127.0.0.1:8879';

/** A pod network that comes as a chart, which only makes a ConfigMap of its value. */
class ChartCni extends Cni {
  public readonly name = 'lab';
  public readonly replacesKubeProxy = false;

  constructor(private readonly word: string) {
    super();
  }

  public _describe() {
    const release = {
      name: 'network',
      namespace: 'default',
      repository: REPOSITORY,
      chart: 'network',
      version: '1.0.0',
    };
    return {
      ports: [],
      workload: {
        chart: {
          ...release,
          title: 'the network',
          images: [],
          values: () => ({ word: this.word }),
        },
      },
    };
  }
}

let deployment: Deployment;
let extend: ((cluster: Cluster) => unknown) | undefined;
let props: LabClusterProps = {
  kubernetesVersion: OLD,
  controlPlane: [CONTROL_PLANE],
  workers: [FIRST],
  apiServer: { extraArgs: QUICK_STOP },
  cni: new ChartCni('first'),
  kubeProxy: { configMapName: 'kube-proxy' },
  security: { encryption: {} },
};

function describe(change: Partial<LabClusterProps> = {}, keeps = true): void {
  const changed = { ...props, ...change };
  props = keeps ? changed : props;
  deployment.describe(changed, (cluster) => {
    // A refused version needs no programs.
    installFromLab(cluster, props.kubernetesVersion);
    extend?.(cluster);
  });
}

async function expectRefused(
  lab: Lab,
  change: Partial<LabClusterProps>,
  route: string,
): Promise<void> {
  describe(change, false);
  expect(await failing(lab, APPLY)).toContain(route);
}

async function change(lab: Lab, changed: Partial<LabClusterProps> = {}): Promise<void> {
  describe(changed);
  await apply(lab, '--drain-force');
}

const word = async (lab: Lab) => (await lab.get('configmap', 'network')).data.word;
const stored = (lab: Lab, key: string) =>
  lab.host('cp-1').sh(`etcd-care etcdctl get --print-value-only /registry/${key} | head -c 40`);

const step = labSuite('routes', async (lab) => {
  deployment = new Deployment(lab);
  describe();
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
  await lab.addHosts([
    { ...CONTROL_PLANE, role: 'control-plane', version: OLD },
    { ...FIRST, role: 'worker', version: OLD },
  ]);
  const chart = path.join(lab.operator.home, 'network');
  fs.mkdirSync(path.join(chart, 'templates'), { recursive: true });
  fs.writeFileSync(
    path.join(chart, 'Chart.yaml'),
    '{ apiVersion: v2, name: network, version: 1.0.0 }',
  );
  fs.writeFileSync(
    path.join(chart, 'templates/map.yaml'),
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: network }\ndata:\n  word: {{ .Values.word }}\n',
  );
  lab.operator.install(path.join(condaBin('kubernetes-helm'), 'helm'));
  await lab.operator.sh(
    `helm package network -d charts; helm repo index charts --url ${REPOSITORY}`,
  );
});

step('a creation whose chart cannot be fetched is finished from a changed folder', async (lab) => {
  expect(await failing(lab, APPLY)).toContain('It failed at "run Helm"');
  lab.operator.start(
    `${labPackages()}/bin/busybox httpd -f -p ${new URL(REPOSITORY).host} -h charts`,
  );
  await change(lab, { workers: [{ ...FIRST, labels: { disk: 'ssd' } }] });
  await lab.fetchKubeconfig('cp-1');

  expect(await word(lab)).toBe('first');
  await lab.untilNodesReady();
  await expectInSync(lab, SECRETS);
});

step("a chart's values change, and Helm's rollback undoes that", async (lab) => {
  describe({ cni: new ChartCni('second') });
  expect(await problems(lab)).toEqual(['behind null']);
  await apply(lab);
  expect(await word(lab)).toBe('second');
  await lab.operator.sh('helm rollback network');
  expect(await word(lab)).toBe('first');
});

step(
  "an edit of kubeadm's manifest is drift, which a change does not overwrite unasked",
  async (lab) => {
    const manifest = '/etc/kubernetes/manifests/kube-scheduler.yaml';
    await lab.host('cp-1').sh(`echo '# mine' >>${manifest}`);
    expect(await problems(lab)).toEqual(['drift cp-1']);
    describe({ scheduler: { extraArgs: { v: '1' } } });
    expect(await failing(lab, APPLY)).toContain(
      `${manifest} on cp-1 has drifted, and this change needs it`,
    );
    await apply(lab, '--overwrite-drift');
    await expectInSync(lab);
  },
);

step("a worker's kubelet that cannot start is rolled back", async (lab) => {
  const config = { tlsCertFile: '/etc/hostname', tlsPrivateKeyFile: '/etc/hostname' };
  describe({ workers: [{ ...props.workers![0], kubelet: { config } }] }, false);
  expect(await failing(lab, `${APPLY} --timeout 15`)).toContain('w-1 was rolled back');
  await until('the kubelet answers', () =>
    lab.host('w-1').sh('curl -fs http://127.0.0.1:10248/healthz'),
  );
  await change(lab);
  await expectInSync(lab);
});

step('--renew-certificates also restarts kube-vip, and a plain apply finishes it', async (lab) => {
  const idle = '#!/bin/sh\ntrap exit TERM; while sleep 1; do :; done';
  const command = [
    'sh',
    '-c',
    `echo '${idle}' >/tmp/kube-vip; chmod +x /tmp/kube-vip; exec /tmp/kube-vip`,
  ];
  const spec = {
    hostNetwork: true,
    containers: [{ name: 'stand-in', image: BUSYBOX_IMAGE, command }],
  };
  const documents = [
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'stand-in', namespace: 'kube-system' },
      spec,
    },
  ];
  extend = (cluster) =>
    new HostFile(cluster, 'vip', {
      path: '/etc/kubernetes/manifests/kube-vip.yaml',
      documents,
      roles: ['control-plane'],
    });
  await change(lab);
  const before = await processes(lab, 'kube-vip');
  await (await applyUntil(lab, /> restart-pod/, '--renew-certificates')).kill();
  expect(await problems(lab)).toContain('unfinished cp-1');
  await apply(lab);

  expect(before).toHaveLength(1);
  expect(await processes(lab, 'kube-vip')).toEqual([expect.not.stringContaining(before[0])]);
});

step('a selector and a roleRef change by way of new objects', async (lab) => {
  const binding = (name: string, role: string) => (cluster: Cluster) =>
    new ApiObject(cluster, 'binding', {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role },
    });
  extend = binding('team', 'view');
  await change(lab);
  extend = binding('team', 'edit');
  await expectRefused(lab, {}, 'Give the binding a new name');
  extend = binding('team-edit', 'edit');
  await change(lab);
  expect(
    (await lab.kubectl(['get', 'clusterrolebindings', '-o', 'name'])).match(/team.*/g),
  ).toEqual(['team-edit']);

  const kubeProxy = { ...props.kubeProxy, selector: { app: 'proxy' } };
  await expectRefused(lab, { kubeProxy }, 'kubectl delete --cascade=orphan');
  await lab.operator.sh('kubectl -n kube-system delete --cascade=orphan daemonset kube-proxy');
  await change(lab, { kubeProxy });
  await lab.operator.sh(`kubectl -n kube-system delete pods -l 'k8s-app=kube-proxy,app!=proxy'
    kubectl -n kube-system rollout status daemonset/kube-proxy`);
  await expectInSync(lab);
});

step('a key is rotated, and one more resource is encrypted', async (lab) => {
  await lab.kubectl(['create', 'secret', 'generic', 'sample', '--from-literal=key=value']);
  await deployment.cli(
    'secrets',
    deployment.dist,
    '--out',
    deployment.secretsFile,
    '--add-encryption-key',
    'key2',
  );
  const encryption = (options: object) => ({ security: { encryption: options } });
  await expectRefused(lab, encryption({ keys: ['key2'] }), '[old, new]');
  await change(lab, encryption({ keys: ['key2', 'key1'], decryptOnlyResources: ['configmaps'] }));
  expect(await stored(lab, 'configmaps/default/network')).not.toContain('k8s:enc');
  await change(lab, encryption({ keys: ['key2'], resources: ['secrets', 'configmaps'] }));

  expect(await stored(lab, 'secrets/default/sample')).toContain('secretbox:v1:key2');
  expect(await stored(lab, 'configmaps/default/network')).toContain('secretbox:v1:key2');
  expect(atob((await lab.get('secret', 'sample')).data.key)).toBe('value');
});

step(
  'the endpoint moves off a load balancer once its name stays in the certificate',
  async (lab) => {
    await lab.startLoadBalancer([CONTROL_PLANE.address]);
    await change(lab, { controlPlaneEndpoint: LOAD_BALANCER });
    const controlPlaneEndpoint = `${CONTROL_PLANE.address}:6443`;
    await expectRefused(lab, { controlPlaneEndpoint }, 'Add 10.77.0.1 to apiServer.certSans');
    await change(lab, {
      controlPlaneEndpoint,
      apiServer: { ...props.apiServer, certSans: ['10.77.0.1'] },
    });

    expect(await lab.host('w-1').sh('grep server: /etc/kubernetes/kubelet.conf')).toContain(
      controlPlaneEndpoint,
    );
    await expectInSync(lab);
  },
);

step('the issuer of tokens changes by way of a second one', async (lab) => {
  const [old, wanted] = ['https://kubernetes.default.svc.cluster.local', 'https://id.example.com'];
  const issuers = (...urls: string[]) => {
    const flags = [
      ...Object.entries(QUICK_STOP),
      ...urls.map((url) => ['service-account-issuer', url]),
    ];
    const extraArgs = flags.map(([name, value]) => ({ name, value }));
    return { clusterConfig: { apiServer: { extraArgs } } };
  };
  const oldToken = await serviceAccountToken(lab);
  await expectRefused(lab, issuers(wanted), 'Give service-account-issuer twice');
  await change(lab, issuers(wanted, old));
  expect(await userOfToken(lab, oldToken)).toBe('system:serviceaccount:default:default');
  await lab.operator.sh(`kubectl -n kube-system delete pods -l app=proxy
    kubectl -n kube-system rollout status daemonset/kube-proxy`);
  await change(lab, issuers(wanted));

  expect(await userOfToken(lab, oldToken)).toBe('');
  await startWeb(lab);
  await untilWebAnswers(lab.host(FIRST.name));
  await lab.kubectl(['delete', 'pod,service', 'web']);
});

step("the memory manager's policy is turned on and off", async (lab) => {
  const reservedMemory = [{ numaNode: 0, limits: { memory: '100Mi' } }];
  const config = { memoryManagerPolicy: 'Static', reservedMemory };
  const policy = async () =>
    JSON.parse(await lab.host(FIRST.name).sh('cat /var/lib/kubelet/memory_manager_state'))
      .policyName;
  await change(lab, { workers: [{ ...FIRST, kubelet: { config } }] });
  expect(await policy()).toBe('Static');
  await change(lab, { workers: [FIRST] });
  expect(await policy()).toBe('None');
  await expectInSync(lab);
});

step("etcd's data moves to another disk at the same path", async (lab) => {
  await expectRefused(
    lab,
    { etcd: { dataDir: '/mnt/etcd' } },
    'mount the new disk at the old path',
  );
  describe();
  await lab.host('cp-1').sh(`etcd-care stop; mv /var/lib/etcd /var/lib/etcd.old
    mkdir /var/lib/etcd; mount -t tmpfs disk /var/lib/etcd; cp -a /var/lib/etcd.old/. /var/lib/etcd
    etcd-care start; etcd-care wait`);
  expect(await until('the API answers', () => word(lab))).toBe('first');
});

step(
  'another kubelet folder, cgroup driver and containerd root come with a new node',
  async (lab) => {
    const settings = {
      kubelet: { extraArgs: { 'root-dir': '/var/kubelet' }, config: { cgroupDriver: 'cgroupfs' } },
      host: { containerdConfig: { root: '/var/containerd' } },
    };

    await expectRefused(lab, { workers: [{ ...FIRST, ...settings }] }, 'Set it for new nodes');
    const [successor] = await lab.addHosts([{ ...SECOND, role: 'worker', version: OLD }]);
    // There is no registry, so the new root starts with the images of the old.
    await successor.sh('systemctl stop containerd; mv /var/lib/containerd /var/containerd');
    await change(lab, { workers: [{ ...SECOND, ...settings }] });
    await lab.killHost(FIRST.name);

    await startWeb(lab);
    await untilWebAnswers(lab.host(SECOND.name));
    await lab.host(SECOND.name).sh('test -d /var/kubelet/pods');
    await lab.kubectl(['delete', 'pod', 'web']);
  },
);

step(
  "an upgrade waits until kube-proxy's ConfigMap has another name, and is undone by a restore",
  async (lab) => {
    await Promise.all(lab.hosts.map((host) => host.pullImages(NEW)));
    await expectRefused(
      lab,
      { kubernetesVersion: '1.32.0' },
      'Remove kubeProxy.configMapName first',
    );
    await change(lab, { kubeProxy: { ...props.kubeProxy, configMapName: undefined } });
    await change(lab, { kubernetesVersion: NEW });
    await lab.kubectl(['create', 'configmap', 'later']);

    await expectRefused(lab, { kubernetesVersion: OLD }, `restore" with the ${OLD} description`);
    await lab.operator.sh(
      `ssh cp-1 'cat "$(ls /var/backups/etcd/before-change-* | tail -n 1)"' >snapshot.db`,
    );
    describe({ workers: [SECOND], kubernetesVersion: OLD });
    await Promise.all(lab.hosts.map(({ name }) => lab.killHost(name)));
    await lab.addHosts([
      { ...CONTROL_PLANE, role: 'control-plane', version: OLD },
      { ...SECOND, role: 'worker', version: OLD },
    ]);
    await lab.operator.sh(`${RESTORE} --snapshot snapshot.db`);

    expect(JSON.parse(await lab.kubectl(['get', '--raw', '/version'])).minor).toBe('31');
    expect(await configMapNames(lab)).toEqual(['kube-root-ca.crt', 'network']);
    await expectInSync(lab, SECRETS);
  },
);
