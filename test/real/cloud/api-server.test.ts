import { App, Chart } from 'cdk8s';
import {
  AwsCloud,
  AzureCloud,
  Flannel,
  GcpCloud,
  GenericCloud,
  HetznerCloud,
  VsphereCloud,
} from '../../../src';
import { AZURE_IDENTITY, controller, PROVIDERS } from '../../constructs/cloud/support';
import { install, IPV4, IPV6, withKubeVip } from '../../constructs/network/support';
import { ApiServer } from '../../support/api-server';

jest.setTimeout(300_000);

let api: ApiServer;
beforeAll(async () => {
  api = await ApiServer.start();
});
afterAll(() => api?.stop());

/** `verb resource[/subresource] [namespace [name]]` */
type Question = string;

const EVERY_CONTROLLER_MAY: Question[] = [
  'update nodes',
  'delete nodes',
  'patch nodes/status',
  'watch services',
  'patch services/status default',
  'update leases.coordination.k8s.io kube-system cloud-controller-manager',
  'get configmaps kube-system extension-apiserver-authentication',
];
const NO_CONTROLLER_MAY: Question[] = [
  'list secrets',
  'create pods kube-system',
  'create serviceaccounts/token kube-system',
  'update leases.coordination.k8s.io kube-system kube-scheduler',
];
/** Each is asked of every cloud: these may, and the others may not. */
const ONLY_SOME_MAY: Record<Question, string[]> = {
  'patch services default': ['openstack', 'digitalocean'],
  'watch endpointslices.discovery.k8s.io': ['azure'],
  'create configmaps kube-system': ['gce'],
  'list secrets kube-system': ['vsphere'],
};

function allowed(account: { name: string; namespace: string }, questions: Question[]): Question[] {
  return questions.filter((question) => {
    const [verb, target, namespace, name] = question.split(' ');
    const [resource, subresource] = target.split('/');
    return api.canI(account, verb, resource, { namespace, name, subresource });
  });
}

const accepted = { status: 0, stderr: '' };
const ownChart = () => new Chart(new App(), 'addons');
const generic = new GenericCloud({ name: 'generic', image: 'example.com/ccm:v1', configKey: 'a' });

test.each(Object.entries({ ...PROVIDERS, generic }))(
  '%s applies, with the rights that it needs and no more',
  (name, cloud) => {
    const { chart, pod, workload } = controller(cloud, {}, ownChart());
    // Most clouds share the role's name, so this also replaces the rules of the one before.
    expect(api.apply(chart.toJson())).toMatchObject(accepted);

    const special = Object.keys(ONLY_SOME_MAY);
    const account = { name: pod.serviceAccountName, namespace: workload.metadata.namespace };
    expect(allowed(account, [...EVERY_CONTROLLER_MAY, ...NO_CONTROLLER_MAY, ...special])).toEqual([
      ...EVERY_CONTROLLER_MAY,
      ...special.filter((question) => ONLY_SOME_MAY[question].includes(name)),
    ]);
  },
);

test('Azure’s node manager may initialize nodes, but not delete them', () => {
  expect(api.apply(controller(new AzureCloud(), {}, ownChart()).chart.toJson())).toMatchObject(
    accepted,
  );
  const may = ['update nodes', 'patch nodes/status'];
  const account = { name: 'cloud-node-manager', namespace: 'kube-system' };
  expect(allowed(account, [...may, 'delete nodes', 'list secrets'])).toEqual(may);
});

test('the clouds’ options apply too', () => {
  const props = {
    podCidrs: [IPV4, IPV6],
    controlPlaneEndpoint: 'api.example.com',
    exposeMetrics: true,
  };
  const objects = [
    new HetznerCloud({
      robot: true,
      network: { name: 'prod' },
      loadBalancers: { location: 'fsn1' },
    }),
    new AwsCloud({ clusterId: 'prod', secretName: 'aws', routes: true }),
    new AzureCloud({ managedIdentity: AZURE_IDENTITY }),
    new AzureCloud({ hostConfigPath: '/etc/kubernetes/azure.json' }),
    new GcpCloud({ secretName: 'gcp', routes: true }),
    new VsphereCloud({ vcenter: { server: 'vc.example.com', datacenters: ['dc-1'] } }),
  ].flatMap((cloud) => controller(cloud, props, ownChart()).chart.toJson());
  expect(api.apply(objects, { dryRun: true })).toMatchObject(accepted);
});

test('it takes over a Helm install in place, but only with that install’s selector', () => {
  const name = 'vsphere-cpi';
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image: 'old:v1' }] } };
  const installed = {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name, namespace: 'kube-system' },
    spec: { selector: { matchLabels: labels }, template },
  };
  expect(api.apply([installed], { fieldManager: 'helm' })).toMatchObject(accepted);
  const { uid } = api.get('daemonset', name).metadata;
  const takeOver = (selector?: Record<string, string>) =>
    api.apply([controller(new VsphereCloud(), { workloadName: name, selector }).workload], {
      force: true,
    });

  expect(takeOver().stderr).toContain('field is immutable');
  expect(takeOver(labels)).toMatchObject(accepted);
  expect(api.get('daemonset', name)).toMatchObject({
    metadata: { uid },
    spec: {
      template: { spec: { containers: [{ image: expect.stringContaining('vsphere:v1.34') }] } },
    },
  });
});

test('Flannel applies, and may only read nodes and set their status', () => {
  expect(api.apply(install(new Flannel()).documents())).toMatchObject(accepted);
  const dualStack = install(new Flannel({ backend: 'wireguard' }), { podCidrs: [IPV4, IPV6] });
  expect(api.apply(dualStack.documents(), { dryRun: true })).toMatchObject(accepted);

  const may = ['get pods kube-flannel', 'watch nodes', 'patch nodes/status'];
  const account = { name: 'flannel', namespace: 'kube-flannel' };
  expect(allowed(account, [...may, 'update nodes', 'list secrets kube-flannel'])).toEqual(may);
});

test('Flannel takes over upstream’s release asset, but only with its selector', () => {
  const selector = { app: 'flannel', 'k8s-app': 'flannel' };
  const [namespace, ...others] = install(new Flannel()).documents();
  const installed = others.at(-1);
  installed.spec.selector.matchLabels = installed.spec.template.metadata.labels = selector;
  api.kubectl(['delete', 'daemonset', installed.metadata.name, '-n', namespace.metadata.name]);
  expect(api.apply([namespace, installed], { fieldManager: 'kubectl' })).toMatchObject(accepted);
  const takeOver = (cni: Flannel) => api.apply(install(cni).documents(), { force: true });

  expect(takeOver(new Flannel()).stderr).toContain('field is immutable');
  expect(takeOver(new Flannel({ selector }))).toMatchObject(accepted);
});

test('kube-vip’s static pod is a valid pod, and a planted fault is not', () => {
  expect(api.kubectl(['create', 'serviceaccount', 'default', '-n', 'kube-system']).status).toBe(0);
  const pod = withKubeVip({ address: '10.0.0.10' }).pod.toJson();
  expect(api.apply([pod], { dryRun: true })).toMatchObject(accepted);
  pod.spec.volumes[0].name = 'other';
  expect(api.apply([pod], { dryRun: true }).stderr).toContain('Not found: "kubeconfig"');
});
