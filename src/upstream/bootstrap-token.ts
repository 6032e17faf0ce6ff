import { Data } from '../core/data';
import { SYSTEM_NAMESPACE } from './defaults';

const NAME_PREFIX = 'bootstrap-token-';

export function tokenSecretName(token: string): string {
  return NAME_PREFIX + token.split('.')[0];
}

/** The Secret that lets nodes join with the token `<id>.<secret>`. Without `expiration` it lasts. */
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
      'auth-extra-groups': 'system:bootstrappers:kubeadm:default-node-token',
    },
  };
}
