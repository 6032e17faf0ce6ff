import { load } from 'js-yaml';
import { KubeProxy } from '../../src';
import { errorsOf, FACTS, ownChart } from '../support/synth';

const selector = { 'k8s-app': 'kube-proxy', component: 'kube-proxy', tier: 'node' };
const labels = {
  ...selector,
  'addonmanager.kubernetes.io/mode': 'Reconcile',
  'kubernetes.io/cluster-service': 'true',
};
const podAnnotations = { 'cluster-autoscaler.kubernetes.io/daemonset-pod': 'true' };
const tolerations = [
  { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule', operator: 'Exists' },
  { effect: 'NoExecute', operator: 'Exists' },
  { effect: 'NoSchedule', operator: 'Exists' },
  { key: 'CriticalAddonsOnly', operator: 'Exists' },
];

/** The kube-proxy add-on. */
const proxy = new KubeProxy(ownChart(), 'proxy', {
  ...FACTS,
  podCidrs: ['10.240.0.0/12'],
  mode: 'ipvs',
  bindAddress: '0.0.0.0',
  healthzBindAddress: '0.0.0.0:10256',
  metricsBindAddress: '127.0.0.1:10249',
  featureGates: { ContextualLogging: true },
  image: 'registry.example.com/kube-proxy:v1.34.3',
  selector,
  labels,
  podAnnotations,
  tolerations,
  maxUnavailable: '50%',
  requests: { cpu: '100m' },
  hostKubeconfig: '/var/lib/kubelet/kubeconfig',
  extraVolumes: [
    {
      name: 'ssl-certs-host',
      hostPath: '/usr/share/ca-certificates',
      mountPath: '/etc/ssl/certs',
      readOnly: true,
    },
    { name: 'etc-kubernetes', hostPath: '/etc/kubernetes', readOnly: true },
  ],
});
const configMap = proxy.configMap!.toJson();
const daemonSet = proxy.daemonSet!.toJson();
const pod = daemonSet.spec.template.spec;

test('the config', () => {
  expect(load(configMap.data['config.conf'])).toEqual({
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    clientConnection: { kubeconfig: '/var/lib/kubelet/kubeconfig' },
    clusterCIDR: '10.240.0.0/12',
    mode: 'ipvs',
    bindAddress: '0.0.0.0',
    healthzBindAddress: '0.0.0.0:10256',
    metricsBindAddress: '127.0.0.1:10249',
    featureGates: { ContextualLogging: true },
  });
  expect(Object.keys(configMap.data)).toEqual(['config.conf']);
  expect(errorsOf(proxy)).toEqual([]);
});

test('names, labels, selector and update strategy', () => {
  expect(configMap.metadata).toMatchObject({
    name: 'kube-proxy-config',
    namespace: 'kube-system',
    labels,
  });
  expect(daemonSet.metadata).toMatchObject({
    name: 'kube-proxy',
    namespace: 'kube-system',
    labels,
  });
  expect(daemonSet.spec.selector).toEqual({ matchLabels: selector });
  expect(daemonSet.spec.updateStrategy).toEqual({
    type: 'RollingUpdate',
    rollingUpdate: { maxUnavailable: '50%' },
  });
  expect(daemonSet.spec.template.metadata).toMatchObject({
    labels: selector,
    annotations: podAnnotations,
  });
});

test('the pod', () => {
  expect(pod).toMatchObject({
    priorityClassName: 'system-node-critical',
    hostNetwork: true,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations,
  });
  expect(pod.containers[0]).toMatchObject({
    image: 'registry.example.com/kube-proxy:v1.34.3',
    imagePullPolicy: 'IfNotPresent',
    resources: { requests: { cpu: '100m' } },
    securityContext: { privileged: true },
  });
});

test.each([
  ['/usr/share/ca-certificates', '/etc/ssl/certs', true],
  ['/etc/kubernetes', '/etc/kubernetes', true],
  ['/var/lib/kubelet/kubeconfig', '/var/lib/kubelet/kubeconfig', true],
  ['/run/xtables.lock', '/run/xtables.lock', undefined],
  ['/lib/modules', '/lib/modules', true],
])('%s is mounted at %s', (hostPath, mountPath, readOnly) => {
  const { name } = pod.volumes.find((volume: any) => volume.hostPath?.path === hostPath);
  expect(pod.containers[0].volumeMounts).toContainEqual({ name, mountPath, readOnly });
});
