import { ApiObject, ApiObjectProps, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';

/** Keeps the object when it leaves git, or when its Argo CD Application is deleted. */
const ARGO_CD_GUARD = {
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
};

/**
 * Adds an object that the cluster cannot run without. `manifest` comes from a generated class's
 * static `manifest()`: as a plain ApiObject, it loses no fields when it is patched.
 */
export function addCriticalObject(
  scope: Construct,
  id: string,
  manifest: ApiObjectProps,
): ApiObject {
  const annotations = { ...ARGO_CD_GUARD, ...manifest.metadata?.annotations };
  const object = new ApiObject(scope, id, {
    ...manifest,
    metadata: { ...manifest.metadata, annotations },
  });
  // cdk8s stamps the chart's namespace on cluster-scoped objects too.
  if (manifest.metadata?.namespace === undefined && object.chart.namespace !== undefined) {
    object.addJsonPatch(JsonPatch.remove('/metadata/namespace'));
  }
  return object;
}
