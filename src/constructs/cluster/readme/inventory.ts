import { hostPort } from '../../../core/address';
import { unique } from '../../../core/collections';
import { isData } from '../../../core/data';
import { markdownCode, markdownTable, markdownText } from '../../../core/markdown';
import { SourceFile } from '../../../model/read/source';
import { Port } from '../../../synth/assembly';
import { DEFAULT_NODE_PORTS, PORT } from '../../../upstream/defaults';
import { defaultEtcdTag, KUBERNETES_REGISTRY, kubernetesImage } from '../../../upstream/images';
import { entryFrom, factsOf } from '../../../upstream/minors';
import { metricsPortOf } from '../../etcd/settings';
import { metricsPorts } from '../monitoring';
import { proxySettings } from '../proxy';
import { Description } from './description';

export function addressPlan({ endpoint, networking }: Description): string {
  const code = (values: string[]): string => values.map(markdownCode).join(', ');
  return markdownTable(
    ['What', 'Where'],
    [
      ['API', code([hostPort(endpoint.host, endpoint.port)])],
      ['Pods', code(networking.podCidrs) || 'left to the CNI'],
      ['Services', code(networking.serviceCidrs)],
      ['DNS', `${code([networking.dnsAddress])}, for ${code([networking.dnsDomain])}`],
    ],
  );
}

export function portTable({ assembly, props, etcd }: Description): string {
  const port = (numbers: (number | string)[], on: string, from: string, purpose: string): Port[] =>
    unique(numbers).map((number) => ({ port: `${number}/tcp`, on, from, purpose }));
  const etcdHosts = etcd.isStacked ? 'control planes' : 'etcd hosts';
  const runsEtcd = etcd.isStacked || etcd.external;
  const scrapers = props.monitoring?.sources.join(', ');
  const etcdScrapers = props.etcd?.metricsSources?.join(', ') ?? scrapers;
  const nodePorts = props.apiServer?.extraArgs?.['service-node-port-range'] ?? DEFAULT_NODE_PORTS;
  const apiPorts = props.controlPlane.map(({ apiServerPort }) => apiServerPort ?? PORT.apiServer);
  const ports = [
    ...port(apiPorts, 'control planes', 'all nodes, the load balancer, you', 'Kubernetes API'),
    ...port(
      runsEtcd ? [PORT.etcdClient] : [],
      etcdHosts,
      unique(['control planes', etcdHosts]).join(', '),
      'etcd clients',
    ),
    ...port(runsEtcd ? [PORT.etcdPeer] : [], etcdHosts, etcdHosts, 'etcd peers'),
    ...port([PORT.kubelet], 'all nodes', 'control planes', 'kubelet'),
    ...port(
      proxySettings(props).mode === 'off' ? [] : [PORT.kubeProxyHealth],
      'all nodes',
      'load balancers',
      'kube-proxy health',
    ),
    {
      port: `${nodePorts}/tcp and udp`,
      on: 'all nodes',
      from: 'their clients',
      purpose: 'NodePort Services',
    },
    ...(scrapers ? port(metricsPorts(props).everyNode, 'all nodes', scrapers, 'metrics') : []),
    ...(scrapers
      ? port(metricsPorts(props).controlPlane, 'control planes', scrapers, 'metrics')
      : []),
    ...(etcdScrapers && runsEtcd
      ? port(
          [metricsPortOf(assembly.chart, props.etcd ?? {})],
          etcdHosts,
          etcdScrapers,
          'etcd metrics',
        )
      : []),
    ...assembly.ports,
  ];
  return markdownTable(
    ['Port', 'On', 'From', 'For'],
    ports.map((each) => [each.port, each.on, each.from, each.purpose].map(markdownText)),
  );
}

export function imageList(cluster: Description, files: readonly SourceFile[]): string {
  const pods = files
    .filter(({ path }) => path.includes('/manifests/'))
    .flatMap((file) => file.documents ?? []);
  const images = [...kubeadmImages(cluster), ...pods.flatMap(imagesIn), ...cluster.assembly.images];
  return unique(images)
    .sort()
    .map((image) => `- ${markdownCode(image)}`)
    .join('\n');
}

function kubeadmImages({ props, version, etcd }: Description): string[] {
  const { pauseTag, coreDnsTags } = factsOf(version);
  const { imageRepository, dns, etcd: ownEtcd } = props.clusterConfig ?? {};
  const registry = imageRepository ?? props.imageMirror;
  const local = { ...etcd.config?.local, ...ownEtcd?.local };
  const dnsRegistry =
    dns?.imageRepository ??
    (props.imageMirror
      ? `${props.imageMirror}/coredns`
      : (imageRepository ?? `${KUBERNETES_REGISTRY}/coredns`));
  return [
    ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map((name) =>
      kubernetesImage(name, `v${version.text}`, registry),
    ),
    kubernetesImage('pause', pauseTag, props.imageMirror),
    kubernetesImage('coredns', dns?.imageTag ?? entryFrom(coreDnsTags, version.patch), dnsRegistry),
    ...(etcd.isStacked
      ? [
          kubernetesImage(
            'etcd',
            local.imageTag ?? defaultEtcdTag(version),
            local.imageRepository ?? registry,
          ),
        ]
      : []),
  ];
}

function imagesIn(value: unknown): string[] {
  if (!isData(value)) {
    return [];
  }
  const containers = [value.initContainers, value.containers].flat().filter(isData);
  return [
    ...containers.flatMap(({ image }) => (typeof image === 'string' ? image : [])),
    ...[value.spec, value.template, value.jobTemplate].flatMap(imagesIn),
  ];
}
