// A pool's own bootstrap tokens. Each has the id `<pool>.<name>`, in placeholders, in the secrets
// file and on its Secret.
import { ClusterModel } from './cluster';
import { Host } from './host';
import { HOST_PATH } from './host-paths';
import { secretRefAt } from './placeholder';
import { documentsOf } from './read/file';

/** The label that marks a token's Secret as ours to revoke, and the annotation that holds its id. */
export const POOL_TOKEN_KEY = 'cdk8s-kubeadm/pool-token-id';

/** The ids of the tokens that the cluster is to accept. */
export function poolTokensOf(cluster: ClusterModel): string[] {
  const [host] = cluster.hostsWithRole('control-plane');
  return documentsOf(host?.files.get(HOST_PATH.poolTokens)).flatMap(
    (secret) => secret.get('metadata', 'annotations', POOL_TOKEN_KEY).string ?? [],
  );
}

/** The id of the token that a pool's new machines join with, unless that is the shared one. */
export function ownTokenOf({ node }: Host): string | undefined {
  const discovery = node?.document.get('discovery');
  const ref = secretRefAt(
    discovery?.get('bootstrapToken', 'token').raw ?? discovery?.get('tlsBootstrapToken').raw,
  );
  return ref?.kind === 'poolToken' ? ref.id : undefined;
}

export function usesSharedToken(host: Host): boolean {
  return ownTokenOf(host) === undefined;
}

/** What it means for pools to have no token of their own. */
export function sharedTokenNote(pools: string): string {
  return `New machines of ${pools} can join only until the shared bootstrap token expires (kubeadm.tokenTtl, by default a day), and renewing it changes their user data. For an autoscaler, give the pool joinTokens.`;
}
