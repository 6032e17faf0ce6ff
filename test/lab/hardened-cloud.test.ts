import { createHash } from 'node:crypto';
import { GenericCloud, KubeProxyServiceOptions } from '../../src';
import { HOST_PATH } from '../../src/model/host-paths';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { HOSTILE_LINE, HOSTILE_TEXT } from '../support/hostile-text';
import {
  Deployment,
  isReady,
  Lab,
  LabClusterProps,
  labSuite,
  LOAD_BALANCER,
  runBootstrap,
  startWeb,
  until,
  untilWebAnswers,
} from '../support/lab';
import { expectNoSecretToShow, expectSecondRunToChangeNothing } from './every-cluster';

const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const LATECOMER = { name: 'cp-2', address: '10.77.0.12' };
const WORKER = { name: 'worker-1', address: '10.77.0.31' };
const SAMPLE = 'a value to look for';
const UNINITIALIZED = 'node.cloudprovider.kubernetes.io/uninitialized';

/** BusyBox, which prints its flags and a hash of its token. It talks to no cloud. */
const STAND_IN_CCM = 'lab.invalid/stand-in-for-a-cloud-controller:1';
const STAND_IN_SCRIPT = 'echo "$@"; printf %s "$TOKEN" | sha256sum; sleep 86400; :';
const CLOUD_TOKEN = `token ${HOSTILE_TEXT}`;

let deployment: Deployment;

const PROPS: LabClusterProps = {
  controlPlaneEndpoint: LOAD_BALANCER,
  controlPlane: [CONTROL_PLANE],
  workers: [WORKER],
  cloud: new GenericCloud({
    name: 'stand-in',
    image: STAND_IN_CCM,
    command: ['sh', '-c', STAND_IN_SCRIPT, 'sh'],
    secretEnv: { TOKEN: 'token' },
  }),
  // The lab has no registry to pull from.
  security: { profile: 'cis', alwaysPullImages: false },
  waivers: [{ rule: 'etcd-quorum', reason: 'A third control plane would show nothing more.' }],
  // These flags take any text, and change nothing that the tests look at.
  kubeProxyService: { extraArgs: { 'ipvs-scheduler': HOSTILE_LINE } },
  cloudControllerManager: { extraArgs: { own: HOSTILE_TEXT }, env: { OWN: HOSTILE_TEXT } },
  controllerManager: { extraArgs: { 'cluster-name': HOSTILE_TEXT } },
  etcd: { extraArgs: { 'initial-cluster-token': HOSTILE_TEXT } },
};

const step = labSuite('hardened-cloud', async (lab) => {
  deployment = new Deployment(lab);
  deployment.describe(PROPS);
  const [valueName] = Object.keys(deployment.record.values);
  await deployment.render({ [valueName]: CLOUD_TOKEN });
  const hosts = await lab.addHosts([
    { ...CONTROL_PLANE, role: 'control-plane', cni: false },
    { ...WORKER, role: 'worker', cni: false },
  ]);
  await hosts[0].loadImage('busybox', STAND_IN_CCM);
  await lab.startLoadBalancer([CONTROL_PLANE.address, LATECOMER.address]);
  await deployment.bootstrap(hosts);
  await lab.fetchKubeconfig('cp-1');
});

/** Asks for a serving certificate with the worker's own credentials. */
async function requestAsWorker(lab: Lab, name: string, sans: string): Promise<void> {
  const worker = lab.host(WORKER.name);
  const request = await worker.sh(`
    openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null \\
      -subj /O=system:nodes/CN=system:node:${WORKER.name} -addext subjectAltName=${sans} | base64 -w0`);
  const input = JSON.stringify({
    apiVersion: 'certificates.k8s.io/v1',
    kind: 'CertificateSigningRequest',
    metadata: { name },
    spec: {
      request,
      signerName: 'kubernetes.io/kubelet-serving',
      usages: ['digital signature', 'server auth'],
    },
  });
  await worker.sh('kubectl --kubeconfig /etc/kubernetes/kubelet.conf create -f -', { input });
}

step("the CCM's pod, a stand-in image, starts on a tainted node that has no CNI", async (lab) => {
  const selector = '--selector=app=stand-in-cloud-controller-manager';
  const pod = await until('the pod is ready', async () => {
    return (await lab.get('pods', '-n', 'kube-system', selector)).items.find(isReady) ?? false;
  });
  const node = await lab.get('node', pod.spec.nodeName);
  expect(isReady(node)).toBe(false);
  expect(JSON.stringify(node.status.conditions)).toContain('cni plugin not initialized');
  expect(node.spec.taints.map(({ key }: any) => key)).toEqual(
    expect.arrayContaining([UNINITIALIZED, 'node.kubernetes.io/not-ready']),
  );

  const log = await lab.host('cp-1').sh(`cat /var/log/pods/*_${pod.metadata.name}_*/*/*.log`);
  expect(log).toContain('--cloud-provider=stand-in');
  expect(log).toContain(createHash('sha256').update(CLOUD_TOKEN).digest('hex'));
});

step('the CIS profile boots to Ready, and kubectl logs works', async (lab) => {
  // What a real controller and a real CNI would do now.
  await lab.kubectl(['taint', 'nodes', '--all', `${UNINITIALIZED}-`]);
  await Promise.all(lab.hosts.map((host) => host.installCni()));
  await lab.untilNodesReady();
  await startWeb(lab);

  expect(await lab.host('cp-1').sh('pgrep -ax kube-apiserver')).toContain(
    '--kubelet-certificate-authority=',
  );
  await until('kubectl logs works', async () =>
    (await lab.kubectl(['logs', 'web'])).includes('hello from the lab'),
  );
});

step('a Service answers from every node through the systemd kube-proxy', async (lab) => {
  expect((await lab.get('daemonsets', '--all-namespaces')).items).toEqual([]);
  for (const host of lab.hosts) {
    await untilWebAnswers(host);
    expect(await host.sh('systemctl is-active kube-proxy')).toBe('active');
  }
  const whoami = 'auth whoami -o jsonpath={.status.userInfo.username}';
  const kubectl = 'kubectl --cache-dir /tmp --kubeconfig /etc/kubernetes/kube-proxy.conf';
  expect(await lab.host(WORKER.name).sh(`${kubectl} ${whoami}`)).toBe('system:kube-proxy');
});

step('a certificate request with a wrong SAN is left unapproved', async (lab) => {
  const own = `DNS:${WORKER.name},IP:${WORKER.address}`;
  const wrong = {
    'another-node': `${own},IP:${CONTROL_PLANE.address}`,
    'the-api': `${own},DNS:kubernetes.default.svc`,
    'a-stranger': `${own},DNS:www.example.com`,
  };
  for (const [name, sans] of Object.entries({ ...wrong, renewal: own })) {
    await requestAsWorker(lab, name, sans);
  }

  await until('the renewal is issued', async () => {
    return (await lab.get('csr', 'renewal')).status.certificate !== undefined;
  });
  const journal = 'journalctl --unit kubelet-certificate-approver';
  for (const name of Object.keys(wrong)) {
    await until(`the approver has seen ${name}`, async () =>
      (await lab.host('cp-1').sh(journal)).includes(`leaving ${name} unapproved`),
    );
    expect((await lab.get('csr', name)).status).toEqual({});
  }
});

step(
  'a Secret is stored encrypted in the stacked etcd, and audited without its data',
  async (lab) => {
    for (const kind of [['secret', 'generic'], ['configmap']]) {
      await lab.kubectl(['create', ...kind, 'sample', `--from-literal=key=${SAMPLE}`]);
    }
    const pki = `${DEFAULT_PATH.pki}/etcd`;
    const stored = (resource: string) =>
      until('etcdctl runs in the pod', () =>
        lab.kubectl([
          ...['exec', '-n', 'kube-system', 'etcd-cp-1', '--', 'etcdctl', `--cacert=${pki}/ca.crt`],
          ...[`--cert=${pki}/healthcheck-client.crt`, `--key=${pki}/healthcheck-client.key`],
          ...['get', `/registry/${resource}/default/sample`],
        ]),
      );
    expect(await stored('configmaps')).toContain(SAMPLE);
    expect(await stored('secrets')).toContain('k8s:enc:secretbox:v1:key1:');
    expect(await stored('secrets')).not.toContain(SAMPLE);
    expect(atob((await lab.get('secret', 'sample')).data.key)).toBe(SAMPLE);

    const search = `grep '"resource":"secrets","namespace":"default","name":"sample"' \\
    /var/log/kubernetes/audit/audit.log | grep '"verb":"create"'`;
    const event = JSON.parse(
      await until('the event is on disk', () => lab.host('cp-1').sh(search)),
    );
    expect(event).toMatchObject({ level: 'Metadata', user: { username: 'kubernetes-admin' } });
    expect(event.requestObject).toBeUndefined();
  },
);

step(
  "the user's text reaches each process intact, through YAML, the kubelet and systemd",
  async (lab) => {
    const wordsOf = async (search: string, file: string) => {
      const read = () => lab.host('cp-1').sh(`cat /proc/$(pgrep --oldest ${search})/${file}`);
      return (await until(`${search} runs`, read)).split('\0');
    };
    const controller = '-f -- ^sh.*--cloud-provider=stand-in';
    expect(await wordsOf(controller, 'cmdline')).toContain(`--own=${HOSTILE_TEXT}`);
    expect(await wordsOf(controller, 'environ')).toContain(`OWN=${HOSTILE_TEXT}`);
    expect(await wordsOf('kube-controller', 'cmdline')).toContain(`--cluster-name=${HOSTILE_TEXT}`);
    expect(await wordsOf('-x etcd', 'cmdline')).toContain(
      `--initial-cluster-token=${HOSTILE_TEXT}`,
    );
    expect(await wordsOf('-x kube-proxy', 'cmdline')).toContain(`--ipvs-scheduler=${HOSTILE_LINE}`);
  },
);

step('a second run of every bootstrap script changes nothing', expectSecondRunToChangeNothing);

step('a new host with the files of the founder does not found a second cluster', async (lab) => {
  const [host] = await lab.addHosts([{ ...LATECOMER, role: 'worker' }]);
  await expect(deployment.bootstrap([host], { [host.name]: 'cp-1' })).rejects.toThrow(
    `a cluster already answers at ${LOAD_BALANCER}`,
  );
  await lab.killHost(host.name);
});

step(
  'a control plane joins with a renewed token, although its first run is cut short',
  async (lab) => {
    const tokens = '--field-selector=type=bootstrap.kubernetes.io/token';
    await lab.kubectl(['delete', 'secrets', '-n', 'kube-system', tokens]);
    const [host] = await lab.addHosts([{ ...LATECOMER, role: 'control-plane' }]);

    deployment.describe({ ...PROPS, controlPlane: [CONTROL_PLANE, LATECOMER], initialized: true });
    await deployment.cli(
      'secrets',
      deployment.dist,
      '--out',
      deployment.secretsFile,
      '--renew-token',
    );
    await deployment.render();
    await lab.host('cp-1').updateTree(deployment.tree('cp-1'));
    await lab.host('cp-1').sh(`{
    kubeadm-phase bootstrap-token --skip-token-print
    kubeadm-phase upload-certs --upload-certs --skip-certificate-key-print
  } &>>/var/log/bootstrap.log`);
    await host.copyTree(deployment.tree(host.name));
    await host.sh(`
      setsid ${HOST_PATH.bootstrapScript} &>/var/log/first-run.log &
      until grep -qs 'Announced new etcd member' /var/log/first-run.log; do sleep 0.2; done
      kill -KILL -- -$!`);
    expect(await runBootstrap(host)).toContain('A new etcd member was added');

    await lab.untilNodesReady();
    const members = await host.sh('etcd-care etcdctl member list -w json');
    expect(JSON.parse(members).members.filter((member: any) => !member.isLearner)).toHaveLength(2);
    await untilWebAnswers(host);
    const direct = `--server=https://${LATECOMER.address}:6443`;
    const secret = await until('its API server decrypts', () =>
      lab.get('secret', 'sample', direct),
    );
    expect(atob(secret.data.key)).toBe(SAMPLE);
  },
);

step('the systemd kube-proxy restarts when its files change, and can be removed', async (lab) => {
  const worker = lab.host(WORKER.name);
  const change = async (kubeProxyService: KubeProxyServiceOptions) => {
    const controlPlane = [CONTROL_PLANE, LATECOMER];
    deployment.describe({ ...PROPS, controlPlane, initialized: true, kubeProxyService });
    await deployment.render();
    await worker.updateTree(deployment.tree(WORKER.name));
  };
  await change({ mode: 'nftables' });
  await until('it serves in the new mode', () =>
    worker.sh('nft list table ip kube-proxy | grep default/web'),
  );
  await untilWebAnswers(worker);

  await change({ present: false });
  await runBootstrap(worker);
  const traces = `pgrep -x kube-proxy; find /etc -name '*kube-proxy*'; nft list tables | grep proxy`;
  expect((await worker.run(`set +e; ${traces}`)).output).toBe('');
});

step('no secret shows in dist, output or logs', (lab) => expectNoSecretToShow(lab, deployment));
