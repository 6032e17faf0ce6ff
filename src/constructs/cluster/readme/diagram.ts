import { hostPort } from '../../../core/address';
import { HostRole } from '../../../model/record';
import { Description, hostsOf } from './description';

const MAX_BOXES = 8;

/** The topology in Mermaid. Names and addresses hold nothing that is special inside quotes. */
export function diagram(cluster: Description): string {
  const { endpoint, props, etcd } = cluster;
  const group = (id: string, title: string, ...roles: HostRole[]): string[] => {
    const labels = hostsOf(cluster, ...roles).map(({ name, role, addresses }) =>
      [role === 'pool' ? `pool ${name}` : name, ...addresses].join('<br/>'),
    );
    const hidden = labels.length - (MAX_BOXES - 1);
    const shown = hidden > 1 ? [...labels.slice(0, MAX_BOXES - 1), `${hidden} more`] : labels;
    const boxes = shown.map((label, index) => `  ${id}${index}["${label}"]`);
    return boxes.length > 0 ? [`subgraph ${id}["${title}"]`, ...boxes, 'end'] : [];
  };
  const workers = group('workers', 'Workers', 'worker', 'pool');
  const members = group('etcd', 'etcd', 'etcd');
  const lines = [
    `api(["${props.kubeVip ? 'kube-vip' : 'API'}<br/>${hostPort(endpoint.host, endpoint.port)}"])`,
    ...group(
      'control',
      etcd.isStacked ? 'Control plane and etcd' : 'Control plane',
      'control-plane',
    ),
    ...workers,
    ...members,
    ...(workers.length > 0 ? ['workers --> api'] : []),
    'api --> control',
    ...(members.length > 0 ? ['control --> etcd'] : []),
  ];
  return ['flowchart LR', ...lines].join('\n  ');
}
