// kubeadm's CoreDNS and ours on one API server, and real CoreDNS with our Corefile and our RBAC.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { condaBin, NEWEST_TESTED_VERSION } from '../../projenrc/programs/install';
import { scratchFolder } from '../../projenrc/programs/isolated';
import { ClusterProps, DnsOptions } from '../../src';
import { toYaml } from '../../src/core/yaml';
import { ApiServer } from '../support/api-server';
import { companyCorefile } from '../support/dns';
import { until } from '../support/lab/until';
import { programOf } from '../support/oracles';
import { clusterWith, outputOf } from '../support/synth';
import { AS_ARGO_CD } from './output/checks';

/** Both are on the loopback of the test's own network. */
const [COMPANY, DNS] = ['192.0.2.53', '10.96.0.10'];
const ACCOUNT = '/run/secrets/kubernetes.io/serviceaccount';
const BASE: Partial<ClusterProps> = {
  kubernetesVersion: NEWEST_TESTED_VERSION,
  dnsDomain: 'k8s.corp.example.com',
};
const OPTIONS: DnsOptions = {
  forward: {
    '.': [`${COMPANY}:5353`],
    'corp.example.com': [`${COMPANY}:5354`],
    'in-addr.arpa': [`${COMPANY}:5354`],
  },
  extraPlugins: 'rewrite name suffix .prod.internal. .k8s.corp.example.com. answer auto',
  extraServerBlocks: 'own.example {\n  hosts {\n    192.0.2.3 www.own.example\n  }\n}',
};

const folder = scratchFolder();
let api: ApiServer;
jest.setTimeout(600_000);

beforeAll(async () => {
  const certificates = `--cert-dir=${folder}`;
  api = await ApiServer.start(undefined, [certificates], 'mount -t tmpfs tmpfs /run');
});
afterAll(async () => {
  await api?.stop();
  fs.rmSync(folder, { recursive: true });
});

function write(name: string, text: string): string {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

function installKubeadms(): void {
  const { Init, Cluster } = outputOf(clusterWith(BASE)).kubeadm('cp-1');
  const withoutSecrets = { ...Init, bootstrapTokens: undefined, certificateKey: undefined };
  const config = write('kubeadm.yaml', toYaml(withoutSecrets, Cluster));
  const phase = ['init', 'phase', 'addon', 'coredns', '--config', config];
  const kubeadm = programOf(NEWEST_TESTED_VERSION, 'kubeadm');
  expect(api.network.run(kubeadm, [...phase, '--kubeconfig', api.kubeconfig])).toMatchObject({
    status: 0,
  });
}

function applyOurs(dns: DnsOptions): void {
  const objects = outputOf(clusterWith({ ...BASE, dns })).documents('manifests/coredns.k8s.yaml');
  expect(api.apply(objects, AS_ARGO_CD)).toMatchObject({ status: 0, stderr: '' });
}

function live() {
  const { items } = api.get(
    'deployments,configmaps,services,serviceaccounts,clusterroles,clusterrolebindings',
  );
  const named = items.filter(({ metadata }: any) => /coredns$|^kube-dns$/.test(metadata.name));
  return Object.fromEntries(named.map((object: any) => [object.kind, object]));
}

const uids = (objects: object) => Object.values(objects).map(({ metadata }) => metadata.uid);
/** kubeadm's Corefile has had the `disable` lines only in recent releases. */
const words = ({ ConfigMap }: any) =>
  ConfigMap.data.Corefile.replace(/\{(\s+disable .*)+\s+\}/, '').split(/\s+/);
let kubeadms: any;

test("ours applies over kubeadm's in place, with its Corefile, Service and pod", () => {
  installKubeadms();
  kubeadms = live();
  applyOurs({});

  const ours = live();
  expect(uids(ours)).toHaveLength(6);
  expect(uids(ours)).toEqual(uids(kubeadms));
  expect(words(ours)).toEqual(words(kubeadms));
  expect(ours.ConfigMap.data.Corefile.match(/disable .*/g)).toEqual(
    expect.arrayContaining(kubeadms.ConfigMap.data.Corefile.match(/disable .*/g) ?? []),
  );
  expect(ours.Service.spec).toEqual(kubeadms.Service.spec);
  const { affinity, containers, ...pod } = kubeadms.Deployment.spec.template.spec;
  const { livenessProbe, readinessProbe, ...container } = containers[0];
  expect(ours.Deployment.spec.template.spec).toMatchObject({ ...pod, containers: [container] });
  expect(ours.Deployment.spec.template.spec.affinity).not.toEqual(affinity);
  expect(ours.Deployment.spec.template.spec.containers[0]).toMatchObject({
    livenessProbe: { ...livenessProbe, httpGet: { path: livenessProbe.httpGet.path } },
    readinessProbe: { ...readinessProbe, httpGet: { path: readinessProbe.httpGet.path } },
  });
});

test('CoreDNS answers for Services, forwarded zones and the extra text', async () => {
  applyOurs(OPTIONS);
  api.kubectl(['create', 'service', 'clusterip', 'web', '--tcp=80', '--clusterip=10.96.0.80']);
  const { network } = api;
  [COMPANY, DNS].forEach((address) => network.run('ip', ['address', 'add', address, 'dev', 'lo']));
  const token = api.kubectl(['-n', 'kube-system', 'create', 'token', 'coredns']).stdout;
  fs.mkdirSync(network.path(ACCOUNT), { recursive: true });
  fs.writeFileSync(network.path(`${ACCOUNT}/token`), token.trim());
  fs.copyFileSync(path.join(folder, 'apiserver.crt'), network.path(`${ACCOUNT}/ca.crt`));
  const coreDns = (name: string, corefile: string) =>
    network.start(path.join(condaBin('coredns'), 'coredns'), ['-conf', write(name, corefile)], {
      env: { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '6443' },
    });
  // The server of all other names gives another address, so that each answer shows where it came from.
  const others = companyCorefile(COMPANY, 5353).replaceAll('192.0.2.1 ', '192.0.2.99 ');
  coreDns('company', companyCorefile(COMPANY, 5354) + others);
  const { ConfigMap, Deployment } = live();
  // conda-forge's CoreDNS is older than these lines, which the test above holds against kubeadm's.
  const ours = coreDns('Corefile', ConfigMap.data.Corefile.replace(/^ *disable .*\n/gm, ''));

  const node = (script: string) => network.run(process.execPath, ['-e', script]).output.trim();
  const { livenessProbe, readinessProbe } = Deployment.spec.template.spec.containers[0];
  for (const { httpGet } of [livenessProbe, readinessProbe]) {
    const url = `http://127.0.0.1:${httpGet.port}${httpGet.path}`;
    await until(
      `${url} answers`,
      () => !ours.running || node(`fetch('${url}').then((r) => console.log(r.status))`) === '200',
    );
  }
  expect(ours.running || ours.output).toBe(true);

  const expected = {
    'web.default.svc.k8s.corp.example.com': '10.96.0.80',
    'web.default.svc.prod.internal': '10.96.0.80',
    'db.corp.example.com': '192.0.2.1',
    'www.example.org': '192.0.2.2',
    'www.own.example': '192.0.2.3',
    '10.96.0.80': 'web.default.svc.k8s.corp.example.com',
    '192.0.2.1': 'db.corp.example.com',
  };
  const resolve = `const dns = new (require('node:dns').promises.Resolver)();
    dns.setServers(['${DNS}']);
    const ask = (name) => (/^\\d/.test(name) ? dns.reverse(name) : dns.resolve4(name)).catch((error) => error.code);
    Promise.all(${JSON.stringify(Object.keys(expected))}.map(ask)).then((all) => console.log(all.join()));`;
  await until(
    'every name resolves',
    () => expect(node(resolve).split(',')).toEqual(Object.values(expected)),
    90_000,
  );
  expect(ours.output).not.toContain('forbidden');
});

test('kubeadm takes it back in place, whatever its image', () => {
  applyOurs({ ...OPTIONS, image: 'registry.example.com/coredns:v9.9.9' });
  api.kubectl(['-n', 'kube-system', 'delete', 'configmap/coredns']);
  installKubeadms();

  const { ConfigMap, Deployment, Service } = live();
  expect(ConfigMap.data).toEqual(kubeadms.ConfigMap.data);
  expect(Deployment.spec).toEqual(kubeadms.Deployment.spec);
  expect(uids([Deployment, Service])).toEqual(uids([kubeadms.Deployment, kubeadms.Service]));
  // Argo CD knows its objects by their annotations.
  expect(
    JSON.stringify(Object.values(live()).map((each: any) => each.metadata.annotations)),
  ).not.toContain('argocd');
});
