import { createHash } from 'node:crypto';
import { GenericCloud } from '../../src';
import { HOST_PATH } from '../../src/core/paths';
import {
  Deployment,
  isReady,
  Lab,
  labSuite,
  startWeb,
  until,
  untilWebAnswers,
} from '../support/lab';
import { expectNoSecretToShow, expectSecondRunToChangeNothing } from './every-cluster';

const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const WORKER = { name: 'worker-1', address: '10.77.0.31' };
const UNINITIALIZED = 'node.cloudprovider.kubernetes.io/uninitialized';

/** BusyBox, which prints its flags and a hash of its token. It talks to no cloud. */
const STAND_IN_CCM = 'lab.invalid/stand-in-for-a-cloud-controller:1';
const STAND_IN_SCRIPT = 'echo "$@"; printf %s "$TOKEN" | sha256sum; exec sleep 86400';
const CLOUD_TOKEN = `it's "a" $(token) 100%s ü日本`;

let deployment: Deployment;

const step = labSuite('hardened-cloud', async (lab) => {
  deployment = new Deployment(lab);
  deployment.describe({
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
    kubeProxyService: {},
  });
  const [valueName] = Object.keys(deployment.record.values);
  await deployment.render({ [valueName]: CLOUD_TOKEN });
  const hosts = await lab.addHosts([
    { ...CONTROL_PLANE, role: 'control-plane', cni: false },
    { ...WORKER, role: 'worker', cni: false },
  ]);
  await hosts[0].loadImage('busybox', STAND_IN_CCM);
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
    const text = 'a value to look for';
    for (const kind of [['secret', 'generic'], ['configmap']]) {
      await lab.kubectl(['create', ...kind, 'sample', `--from-literal=key=${text}`]);
    }
    const pki = `${HOST_PATH.pki}/etcd`;
    const stored = (resource: string) =>
      until('etcdctl runs in the pod', () =>
        lab.kubectl([
          ...['exec', '-n', 'kube-system', 'etcd-cp-1', '--', 'etcdctl', `--cacert=${pki}/ca.crt`],
          ...[`--cert=${pki}/healthcheck-client.crt`, `--key=${pki}/healthcheck-client.key`],
          ...['get', `/registry/${resource}/default/sample`],
        ]),
      );
    expect(await stored('configmaps')).toContain(text);
    expect(await stored('secrets')).toContain('k8s:enc:secretbox:v1:key1:');
    expect(await stored('secrets')).not.toContain(text);
    expect(atob((await lab.get('secret', 'sample')).data.key)).toBe(text);

    const search = `grep '"resource":"secrets","namespace":"default","name":"sample"' \\
    /var/log/kubernetes/audit/audit.log | grep '"verb":"create"'`;
    const event = JSON.parse(
      await until('the event is on disk', () => lab.host('cp-1').sh(search)),
    );
    expect(event).toMatchObject({ level: 'Metadata', user: { username: 'kubernetes-admin' } });
    expect(event.requestObject).toBeUndefined();
  },
);

step('a second run of every bootstrap script changes nothing', expectSecondRunToChangeNothing);

step('no secret shows in dist, output or logs', (lab) => expectNoSecretToShow(lab, deployment));
