import { Data } from '../core/data';
import { SYSTEM_NAMESPACE } from './defaults';

const NAME_PREFIX = 'bootstrap-token-';
/** The group to which kubeadm gives the rights to join. */
export const NODE_TOKEN_GROUP = 'system:bootstrappers:kubeadm:default-node-token';

export function tokenSecretName(token: string): string {
  return NAME_PREFIX + token.split('.')[0];
}

/** The Secret that lets nodes join with the token `<id>.<secret>`. Without `expiration` it never expires. */
export function tokenSecret(
  [id, secret]: readonly string[],
  details: { description: string; expiration?: string },
  metadata: Data = {},
): Data {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'bootstrap.kubernetes.io/token',
    metadata: { name: NAME_PREFIX + id, namespace: SYSTEM_NAMESPACE, ...metadata },
    stringData: {
      ...details,
      'token-id': id,
      'token-secret': secret,
      'usage-bootstrap-authentication': 'true',
      'usage-bootstrap-signing': 'true',
      'auth-extra-groups': NODE_TOKEN_GROUP,
    },
  };
}
