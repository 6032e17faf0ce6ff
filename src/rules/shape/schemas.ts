import { derived } from '../../model/cluster';
import { KUBEADM_GROUP } from '../../model/read/kinds';
import { Document, Value } from '../../model/read/value';
import { SchemaViolation, violationsIn } from '../../model/schema-violations';
import { KNOWN_MINORS } from '../../upstream/minors';
import { Schema } from '../../upstream/schema';
import { schemaOf } from '../../upstream/tables';
import { minorsOf } from '../per-version';

export const KUBELET_API = 'kubelet.config.k8s.io/v1beta1';
const V1BETA2 = `${KUBEADM_GROUP}/v1beta2`;
export const V1BETA3 = `${KUBEADM_GROUP}/v1beta3`;
/** Apart from these, v1beta2 has the fields of v1beta3. */
const ONLY_IN_V1BETA2 = ['useHyperKubeImage', 'dns.type'];

/** A kind of document, and the minors by whose schemas the cluster's are judged. */
export interface Shape {
  readonly apiVersion: string;
  readonly kind: string;
  readonly minors: number[];
  /** The schema of the last of those minors. */
  readonly schema: Schema;
}

const shapeOf = derived((cluster, written: string, kind: string): Shape | undefined => {
  const apiVersion = written === V1BETA2 ? V1BETA3 : written;
  const reads = (minor: number): boolean => schemaOf(apiVersion, kind, minor) !== undefined;
  let minors = minorsOf(cluster).filter(reads);
  if (minors.length === 0) {
    // The version does not read this document, but its fields can still be judged.
    const readers = KNOWN_MINORS.filter(reads);
    minors = (cluster.minor ?? 0) > readers[0] ? readers.slice(-1) : readers.slice(0, 1);
  }
  const schema = minors.length ? schemaOf(apiVersion, kind, minors[minors.length - 1]) : undefined;
  return schema && { apiVersion, kind, minors, schema };
});

export const schemaViolations = derived((cluster): [SchemaViolation, Shape][] => {
  const check = (config: Value, apiVersion: string, kind: string): [SchemaViolation, Shape][] => {
    const shape = shapeOf(cluster, apiVersion, kind);
    return (shape ? violationsIn(config, shape.schema) : [])
      .filter(({ at }) => apiVersion !== V1BETA2 || !ONLY_IN_V1BETA2.includes(at.field))
      .map((violation) => [violation, shape as Shape]);
  };
  const patched = cluster.configsFor('kubelet').filter((config) => !(config instanceof Document));
  return [
    ...cluster.configs.flatMap((each) => check(each, `${each.group}/${each.version}`, each.kind)),
    ...patched.flatMap((config) => check(config, KUBELET_API, 'KubeletConfiguration')),
  ];
});
