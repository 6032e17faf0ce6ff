import { Node } from '../../model/node';
import { Setting } from '../../model/settings';
import { Report, Rule } from '../rule';
import { flagSetting } from './kubelet-flag';

function reportShared(
  report: Report,
  nodes: Node[],
  what: string,
  of: (node: Node) => Setting[],
): void {
  const owners = new Map<string, Node>();
  for (const node of nodes) {
    for (const { text, at } of of(node)) {
      const owner = owners.get(text) ?? node;
      owners.set(text, owner);
      if (owner !== node) {
        const { file, line } = owner.document.locate();
        report(at, `The ${what} ${text} is also that of the node in ${file}:${line}.`);
      }
    }
  }
}

export const DUPLICATE_NODE: Rule = {
  id: 'duplicate-node',
  severity: 'error',
  breaks:
    'Two nodes have the same name, address or provider ID, or a pool sets one for all its machines. The second node cannot join, or takes over the first.',
  fix: 'Give each node its own name, address and provider ID.',
  check(cluster, report) {
    const { nodes } = cluster;
    reportShared(report, nodes, 'node name', ({ name, registration }) =>
      name ? [{ text: name.toLowerCase(), at: registration.get('name') }] : [],
    );
    reportShared(report, nodes, 'address', ({ addresses }) =>
      addresses.map(({ ip, at }) => ({ text: ip.text, at })),
    );
    reportShared(report, nodes, 'provider-id', (node) => flagSetting(node, 'provider-id'));
    for (const pool of nodes.filter(({ host }) => host?.record?.role === 'pool')) {
      const flags = ['provider-id', 'hostname-override'].flatMap((name) => flagSetting(pool, name));
      const name = pool.name ? [pool.registration.get('name')] : [];
      for (const at of [...name, ...[...pool.addresses, ...flags].map((each) => each.at)]) {
        report(at, `Every machine of the pool ${pool.host?.name} would get this one value.`, {
          remedy: 'Remove it, or name the nodes one by one.',
        });
      }
    }
  },
};
