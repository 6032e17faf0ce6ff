import { ClusterModel } from '../../model/cluster';
import { Node } from '../../model/node';

/** The first node that joins with a bootstrap token. */
export function tokenJoinerOf({ nodes }: ClusterModel): Node | undefined {
  return nodes.find(({ document }) => document.get('discovery', 'bootstrapToken').exists);
}
