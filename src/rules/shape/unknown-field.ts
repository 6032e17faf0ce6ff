import { didYouMean } from '../../core/suggest';
import { ClusterModel } from '../../model/cluster';
import { KUBEADM_GROUP } from '../../model/read/kinds';
import { placesOf, SchemaViolation, typeAt } from '../../model/schema-violations';
import { KNOWN_MINORS } from '../../upstream/minors';
import { StructType } from '../../upstream/schema';
import { schemaOf } from '../../upstream/tables';
import { reportPerVersion, Verdict } from '../per-version';
import { Report, Rule } from '../rule';
import { KUBELET_API, schemaViolations, Shape, V1BETA3 } from './schemas';

const PROXY_API = 'kubeproxy.config.k8s.io/v1alpha1';
const V1BETA4 = `${KUBEADM_GROUP}/v1beta4`;
const MOVED_IN_V1BETA4 = new Map([
  ['apiServer.timeoutForControlPlane', 'timeouts.controlPlaneComponentHealthCheck of Init or Join'],
  ['discovery.timeout', 'timeouts.discovery'],
]);

/** Where a field that is unknown here does belong, or what it was meant to be. */
function whereItBelongs({ at, type }: SchemaViolation, shape: Shape): string | undefined {
  const name = String(at.key);
  const minor = shape.minors[shape.minors.length - 1];
  const siblings = Object.keys((type as StructType).fields);
  const moved = shape.apiVersion === V1BETA4 && MOVED_IN_V1BETA4.get(at.field);
  if (moved) {
    return `In v1beta4 it is ${moved}.`;
  }
  if (shape.apiVersion === V1BETA3 && typeAt(schemaOf(V1BETA4, shape.kind, 34), at.path)) {
    return 'Only v1beta4 has this field.';
  }
  if (siblings.some((sibling) => sibling.toLowerCase() === name.toLowerCase())) {
    return didYouMean(name, siblings);
  }
  const places = placesOf(name, shape.schema);
  if (places.length > 0) {
    return `Did you mean ${places.slice(0, 4).join(' or ')}? Check the indentation.`;
  }
  const kubeadmApi = schemaOf(V1BETA4, 'InitConfiguration', minor) ? V1BETA4 : V1BETA3;
  const elsewhere = [
    ...['Cluster', 'Init', 'Join'].map((kind) => [kubeadmApi, `${kind}Configuration`]),
    [KUBELET_API, 'KubeletConfiguration'],
    [PROXY_API, 'KubeProxyConfiguration'],
  ].flatMap(([apiVersion, kind]) => {
    const schema = kind === shape.kind ? undefined : schemaOf(apiVersion, kind, minor);
    return (schema ? placesOf(name, schema) : []).map((place) => `${place} of the ${kind}`);
  });
  return didYouMean(name, siblings) ?? (elsewhere[0] && `Did you mean ${elsewhere[0]}?`);
}

function reportUnknown(
  cluster: ClusterModel,
  report: Report,
  violation: SchemaViolation,
  shape: Shape,
): void {
  const { at } = violation;
  const { apiVersion, kind, minors } = shape;
  const has = (minor: number): boolean => !!typeAt(schemaOf(apiVersion, kind, minor), at.path);
  const remedy = whereItBelongs(violation, shape);
  const isOldComponent = cluster.minors.length === 0 && !apiVersion.startsWith(KUBEADM_GROUP);
  if (isOldComponent && !remedy) {
    cluster.unchecked.add(`${at.field} of the ${kind} is older than the tables, or wrong.`);
    return;
  }
  const verdictFor = (minor: number): Verdict | undefined => {
    const added = KNOWN_MINORS.find((other) => other > minor && has(other));
    const last = KNOWN_MINORS.filter((other) => other < minor && has(other)).pop();
    const why = added
      ? `: it comes with 1.${added}`
      : last
        ? `: 1.${last} was the last to have it`
        : '';
    return has(minor)
      ? undefined
      : {
          message: `${kind} has no field ${at.field}${why}. The setting has no effect, and kubeadm's validator refuses it.`,
          remedy: why ? 'Remove it, or use a version that has it.' : remedy,
          unsure: !last && !schemaOf(apiVersion, kind, minor)?.complete,
        };
  };
  reportPerVersion(cluster, report, at, verdictFor, minors);
}

export const UNKNOWN_FIELD: Rule = {
  id: 'unknown-field',
  severity: 'error',
  breaks:
    'A field is misspelt, misplaced or not in this version. `kubeadm init` only warns, and starts the cluster without the setting.',
  fix: 'Correct the name or the indentation, or remove the field.',
  check(cluster, report) {
    for (const [violation, shape] of schemaViolations(cluster)) {
      if (violation.isUnknown) {
        reportUnknown(cluster, report, violation, shape);
      }
    }
  },
};
