import { ApiObject, App, Chart } from 'cdk8s';
import { CloudControllerManager, ClusterOutput, HetznerCloud, KubeletCloudDropIn } from '../../src';
import { envOf, tolerates, UNINITIALIZED } from '../constructs/cloud/support';

// hetzner-kube's hcloud-controller-manager add-on, on a cluster that already runs Canal.
const nodes = ['master-01', 'worker-01'];
const DROP_IN = 'etc/systemd/system/kubelet.service.d/20-cloud-provider.conf';
const SCRIPT = 'usr/local/sbin/bootstrap-node.sh';

describe('install', () => {
  const chart = new Chart(new App(), 'demo');
  const cloud = new HetznerCloud();
  const ccm = new CloudControllerManager(chart, 'ccm', { cloud, kubernetesVersion: '1.34.3' });
  new KubeletCloudDropIn(chart, 'kubelets', { hosts: nodes });
  const canal = new ApiObject(chart, 'canal', {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: 'canal', namespace: 'kube-system' },
    spec: {
      template: { spec: { tolerations: [{ key: 'CriticalAddonsOnly', operator: 'Exists' }] } },
    },
  });
  CloudControllerManager.tolerateUninitialized(canal);

  const files = ClusterOutput.of(chart).files();
  const deployment = ccm.workload.toJson();
  const [container] = deployment.spec.template.spec.containers;

  test('the add-on has a name, description, URL and requirements', () => {
    expect(cloud.name).toBe('hcloud');
    expect(cloud.description).toMatch(/Hetzner Cloud.*cloud-controller-manager/);
    expect(cloud.url).toBe('https://github.com/hetznercloud/hcloud-cloud-controller-manager');
    expect(cloud.requirements).toContain('Each node has the name of its Hetzner server.');
  });

  test.each(nodes)('%s gets a world-readable drop-in with the external provider', (node) => {
    expect(files[`hosts/${node}/${DROP_IN}`]).toMatch(/^ExecStart=.* --cloud-provider=external$/m);
    expect(JSON.parse(files['cluster.json']).hosts[node].files[`/${DROP_IN}`].mode).toBe('0644');
  });

  test.each(nodes)('%s reloads systemd and restarts its kubelet', (node) => {
    expect(files[`hosts/${node}/${SCRIPT}`]).toContain(
      'systemctl daemon-reload && systemctl try-restart kubelet',
    );
  });

  test('Canal tolerates uninitialized nodes, and what it did before', () => {
    const pod = canal.toJson().spec.template.spec;
    expect([UNINITIALIZED, 'CriticalAddonsOnly'].map((key) => tolerates(pod, key))).toEqual([
      true,
      true,
    ]);
  });

  test('the Deployment has the same name and selector', () => {
    const name = 'hcloud-cloud-controller-manager';
    expect(deployment).toMatchObject({
      kind: 'Deployment',
      metadata: { name, namespace: 'kube-system' },
      spec: { replicas: 1, selector: { matchLabels: { app: name } } },
    });
    expect(container.args).toEqual(
      expect.arrayContaining(['--cloud-provider=hcloud', '--allow-untagged-cloud=true']),
    );
  });

  test('the token comes from the Secret hcloud', () => {
    expect(envOf(container).HCLOUD_TOKEN).toEqual({
      secretKeyRef: { name: 'hcloud', key: 'token' },
    });
  });

  test('a Secret without a network does not stop the pod', () => {
    expect(envOf(container).HCLOUD_NETWORK.secretKeyRef).toEqual({
      name: 'hcloud',
      key: 'network',
      optional: true,
    });
  });

  test('unlike the add-on, it is not cluster-admin and does not run v1.5.1', () => {
    expect(JSON.stringify(chart.toJson())).not.toMatch(/cluster-admin|"\*"/);
    expect(container.image).toBe('docker.io/hetznercloud/hcloud-cloud-controller-manager:v1.35.0');
  });
});

test.each(nodes)('uninstall removes the drop-in from %s and restarts its kubelet', (node) => {
  const chart = new Chart(new App(), 'demo');
  new KubeletCloudDropIn(chart, 'kubelets', { hosts: nodes, present: false });
  const files = ClusterOutput.of(chart).files();
  expect(files[`hosts/${node}/${DROP_IN}`]).toBeUndefined();
  expect(files[`hosts/${node}/${SCRIPT}`]).toContain(`rm -f /${DROP_IN}`);
  expect(files[`hosts/${node}/${SCRIPT}`]).toContain('systemctl try-restart kubelet');
});
