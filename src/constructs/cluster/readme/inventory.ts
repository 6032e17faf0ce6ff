import { hostPort } from '../../../core/address';
import { unique } from '../../../core/collections';
import { markdownCode, markdownTable, markdownText } from '../../../core/markdown';
import { Member, membersOfEtcd } from '../../../model/etcd-member';
import { controllerPortsOn, kubeletPorts, kubeProxyPorts } from '../../../model/ports';
import { ImageRecord } from '../../../model/record';
import { settingAcross } from '../../../model/settings';
import { HttpUrl, portsOf } from '../../../model/urls';
import { Port } from '../../../synth/assembly';
import { DEFAULT_NODE_PORTS } from '../../../upstream/defaults';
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

export function portTable({ assembly, finished, props, etcd }: Description): string {
  const port = (numbers: (number | string)[], on: string, from: string, purpose: string): Port[] =>
    unique(numbers).map((number) => ({ port: `${number}/tcp`, on, from, purpose }));
  const etcdHosts = etcd.isStacked ? 'control planes' : 'etcd hosts';
  const etcdPorts = (urlsOf: (member: Member) => HttpUrl[]): number[] =>
    portsOf(membersOfEtcd(finished).flatMap(urlsOf));
  const scrapers = props.monitoring?.sources.join(', ');
  const etcdScrapers = props.etcd?.metricsSources?.join(', ') ?? scrapers;
  const nodePorts =
    settingAcross(finished, 'kube-apiserver', 'service-node-port-range')[0]?.text ??
    DEFAULT_NODE_PORTS;
  const apiPorts = finished.controlPlanes.map(({ bindPort }) => bindPort);
  const controllerPorts = finished
    .hostsWithRole('control-plane')
    .flatMap((host) => controllerPortsOn(finished, host));
  const ports = [
    ...port(apiPorts, 'control planes', 'all nodes, the load balancer, you', 'Kubernetes API'),
    ...port(
      etcdPorts(({ clientUrls }) => clientUrls),
      etcdHosts,
      unique(['control planes', etcdHosts]).join(', '),
      'etcd clients',
    ),
    ...port(
      etcdPorts(({ peerUrls }) => peerUrls),
      etcdHosts,
      etcdHosts,
      'etcd peers',
    ),
    ...port(kubeletPorts(finished), 'all nodes', 'control planes', 'kubelet'),
    ...port(
      kubeProxyPorts(finished, 'healthzBindAddress'),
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
    ...(scrapers
      ? port(kubeProxyPorts(finished, 'metricsBindAddress'), 'all nodes', scrapers, 'metrics')
      : []),
    ...(scrapers ? port(controllerPorts, 'control planes', scrapers, 'metrics') : []),
    ...(etcdScrapers
      ? port(
          etcdPorts(({ metricsUrls }) => metricsUrls),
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

export function imageList(images: readonly ImageRecord[]): string {
  return images.map(({ target }) => `- ${markdownCode(target)}`).join('\n');
}
