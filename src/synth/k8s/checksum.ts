import { createHash } from 'node:crypto';
import { ApiObject, Lazy } from 'cdk8s';

export const CHECKSUM_ANNOTATION = 'cdk8s-kubeadm/config-checksum';

/** A pod annotation that follows the final data of a ConfigMap, so that any change rolls the pods. */
export function checksumAnnotation(configMap: ApiObject): Record<string, string> {
  const produce = (): string =>
    createHash('sha256')
      .update(JSON.stringify(configMap.toJson().data ?? {}))
      .digest('hex');
  return { [CHECKSUM_ANNOTATION]: Lazy.any({ produce }) };
}
