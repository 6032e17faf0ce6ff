import { ApiObject, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { requireInteger } from '../../core/errors';
import { requireObjectName } from '../../core/names';
import { checksumAnnotation } from '../../synth/k8s/checksum';
import { k8s } from '../../synth/k8s/k8s';
import { addCriticalObject } from '../../synth/k8s/objects';
import { quantities } from '../../synth/k8s/quantities';
import { addClusterAccess, allow } from '../../synth/k8s/rbac';
import { COREDNS, COREDNS_PORT, COREDNS_ROLE, COREDNS_SERVICE } from '../../upstream/coredns';
import { SYSTEM_NAMESPACE, TAINT_KEY } from '../../upstream/defaults';
import { ClusterZone, corefile } from './corefile';
import { DnsObjects, DnsOptions } from './options';

const SELECTOR = { 'k8s-app': COREDNS_SERVICE };
const METADATA = { name: COREDNS, namespace: SYSTEM_NAMESPACE, labels: SELECTOR };
const PORTS = [
  { name: 'dns', port: COREDNS_PORT.dns, protocol: 'UDP' },
  { name: 'dns-tcp', port: COREDNS_PORT.dns, protocol: 'TCP' },
  { name: 'metrics', port: COREDNS_PORT.metrics, protocol: 'TCP' },
];
const WATCHED = ['endpoints', 'services', 'pods', 'namespaces', 'endpointslices.discovery.k8s.io'];

/** What CoreDNS needs to know of its cluster. */
interface DnsContext extends ClusterZone {
  readonly image: string;
  /** How many nodes can run it. */
  readonly nodeCount: number;
  /** On top of kubeadm's. */
  readonly tolerations: k8s.Toleration[];
}

/**
 * CoreDNS under kubeadm's names, selector and address, so that applying it takes that one over in
 * place. `context` is asked again at synthesis, since patches and pools may follow.
 */
export function addCoreDns(
  cluster: Construct,
  options: DnsOptions,
  context: () => DnsContext,
): DnsObjects {
  const scope = new Construct(cluster, COREDNS);
  const late = <T>(build: (facts: DnsContext) => T): T => {
    // Once now, so that a bad option is reported where it is given.
    build(context());
    return Lazy.any({ produce: () => build(context()) });
  };
  const replicasFor = (nodeCount: number): number =>
    requireInteger(cluster, 'dns.replicas', options.replicas ?? Math.min(nodeCount, 2), 1);

  addClusterAccess(scope, {
    account: { name: COREDNS, namespace: SYSTEM_NAMESPACE },
    roleName: COREDNS_ROLE,
    rules: WATCHED.map((resource) => allow(resource, ['list', 'watch'])),
  });
  const name = requireObjectName(cluster, 'dns.configMapName', options.configMapName ?? COREDNS);
  const configMap = addCriticalObject(scope, 'config', {
    ...k8s.KubeConfigMap.manifest({ metadata: { name, namespace: SYSTEM_NAMESPACE } }),
    data: { Corefile: late((facts) => corefile(cluster, options, facts)) },
  });
  const service = addService(
    scope,
    late(({ dnsAddress }) => dnsAddress),
  );
  const deployment = addCriticalObject(scope, 'deployment', {
    ...k8s.KubeDeployment.manifest({ metadata: METADATA }),
    spec: late((facts) => {
      const container = containerOf(cluster, options, facts.image);
      const spec = deploymentSpec(container, configMap, replicasFor(facts.nodeCount), facts);
      return k8s.KubeDeployment.manifest({ spec }).spec;
    }),
  });
  const disruptionBudget = addCriticalObject(scope, 'disruption-budget', {
    ...k8s.KubePodDisruptionBudget.manifest({ metadata: METADATA }),
    spec: {
      selector: { matchLabels: SELECTOR },
      // The only node could never be drained if a pod had to stay.
      maxUnavailable: late(({ nodeCount }) => (nodeCount > 1 ? 1 : '100%')),
      unhealthyPodEvictionPolicy: 'AlwaysAllow',
    },
  });
  return { configMap, deployment, service, disruptionBudget };
}

function addService(scope: Construct, clusterIp: string): ApiObject {
  const manifest = k8s.KubeService.manifest({
    metadata: {
      name: COREDNS_SERVICE,
      namespace: SYSTEM_NAMESPACE,
      labels: {
        ...SELECTOR,
        'kubernetes.io/cluster-service': 'true',
        'kubernetes.io/name': 'CoreDNS',
      },
      annotations: {
        'prometheus.io/port': `${COREDNS_PORT.metrics}`,
        'prometheus.io/scrape': 'true',
      },
    },
    spec: {
      clusterIp,
      selector: SELECTOR,
      ports: PORTS.map((each) => ({ ...each, targetPort: k8s.IntOrString.fromNumber(each.port) })),
    },
  });
  return addCriticalObject(scope, 'service', manifest);
}

function deploymentSpec(
  container: k8s.Container,
  configMap: ApiObject,
  replicas: number,
  { nodeCount, tolerations }: DnsContext,
): k8s.DeploymentSpec {
  const sameNode = {
    labelSelector: { matchLabels: SELECTOR },
    topologyKey: 'kubernetes.io/hostname',
  };
  // With only a preference, all pods would land on the first node, before the others have joined.
  const eachHasOwnNode = replicas > 1 && replicas <= nodeCount;
  return {
    replicas,
    selector: { matchLabels: SELECTOR },
    strategy: {
      type: 'RollingUpdate',
      rollingUpdate: { maxUnavailable: k8s.IntOrString.fromNumber(replicas > 1 ? 1 : 0) },
    },
    template: {
      metadata: { labels: SELECTOR, annotations: checksumAnnotation(configMap) },
      spec: {
        priorityClassName: 'system-cluster-critical',
        serviceAccountName: COREDNS,
        dnsPolicy: 'Default',
        nodeSelector: { 'kubernetes.io/os': 'linux' },
        tolerations: [
          { key: 'CriticalAddonsOnly', operator: 'Exists' },
          { key: TAINT_KEY.controlPlane, effect: 'NoSchedule' },
          ...tolerations,
        ],
        affinity: {
          podAntiAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: eachHasOwnNode ? [sameNode] : undefined,
            preferredDuringSchedulingIgnoredDuringExecution: [
              { weight: 100, podAffinityTerm: sameNode },
            ],
          },
        },
        containers: [container],
        volumes: [
          {
            name: 'config-volume',
            configMap: { name: configMap.name, items: [{ key: 'Corefile', path: 'Corefile' }] },
          },
        ],
      },
    },
  };
}

function containerOf(place: Construct, options: DnsOptions, image: string): k8s.Container {
  const probe = (path: string, port: number): k8s.Probe => ({
    httpGet: { path, port: k8s.IntOrString.fromNumber(port) },
  });
  const amounts = (
    field: 'requests' | 'limits',
    defaults: Record<string, string>,
  ): Record<string, k8s.Quantity> => ({
    ...quantities(place, field, defaults),
    ...quantities(place, `dns.${field}`, options[field]),
  });
  return {
    name: COREDNS,
    image,
    imagePullPolicy: 'IfNotPresent',
    args: ['-conf', '/etc/coredns/Corefile'],
    ports: PORTS.map(({ port, ...rest }) => ({ ...rest, containerPort: port })),
    resources: {
      requests: amounts('requests', { cpu: '100m', memory: '70Mi' }),
      limits: amounts('limits', { memory: '170Mi' }),
    },
    livenessProbe: {
      ...probe('/health', COREDNS_PORT.health),
      initialDelaySeconds: 60,
      timeoutSeconds: 5,
      failureThreshold: 5,
    },
    readinessProbe: probe('/ready', COREDNS_PORT.ready),
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { add: ['NET_BIND_SERVICE'], drop: ['ALL'] },
      readOnlyRootFilesystem: true,
    },
    volumeMounts: [{ name: 'config-volume', mountPath: '/etc/coredns', readOnly: true }],
  };
}
