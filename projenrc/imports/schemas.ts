import { isDeepStrictEqual } from 'node:util';
import { factsOf } from '../../src/upstream/minors';
import { FieldType, Schema, StructType } from '../../src/upstream/schema';
import { SchemaData, StoredField } from '../../src/upstream/table-data';
import { GoTypes } from './go-types';
import { tabulate } from './history';
import { BINARY_MINORS, binaryOf, nearestBinaryMinor, recorded } from './sources';

const KUBEADM_PACKAGE = 'k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm';

/** Where each API lives in Go, and its kinds. kubeadm links them all. */
const APIS: Record<string, { goPackage: string; kinds: string[] }> = {
  'kubeadm.k8s.io/v1beta3': {
    goPackage: `${KUBEADM_PACKAGE}/v1beta3`,
    kinds: ['Init', 'Cluster', 'Join'],
  },
  'kubeadm.k8s.io/v1beta4': {
    goPackage: `${KUBEADM_PACKAGE}/v1beta4`,
    kinds: ['Init', 'Cluster', 'Join', 'Reset', 'Upgrade'],
  },
  'kubelet.config.k8s.io/v1beta1': {
    goPackage: 'k8s.io/kubelet/config/v1beta1',
    kinds: ['Kubelet'],
  },
  'kubeproxy.config.k8s.io/v1alpha1': {
    goPackage: 'k8s.io/kube-proxy/config/v1alpha1',
    kinds: ['KubeProxy'],
  },
};

/** The types of fields that are newer than every binary, from upstream's source. */
const NEWER_FIELD_TYPES: Record<string, FieldType> = {
  defaultPodSysctls: { map: 'string' },
  memoryReservationPolicy: 'string',
  serverCertificateKeyAlgorithm: 'string',
  tlsCurvePreferences: { list: 'int32' },
  'etcd.external.httpEndpoints': { list: 'string' },
};

/** The recorded tables cover the kubelet and kube-proxy. These are from the release notes. */
const NEWER_KUBEADM_FIELDS = [
  { since: 35, api: 'v1beta4', kind: 'ClusterConfiguration', path: 'etcd.external.httpEndpoints' },
];

/** The first minor of which kubeadm's source was not read. */
const FIRST_UNCONFIRMED_MINOR = 37;

/** Schemas by `apiVersion`, then by `kind`. */
export type Schemas = Record<string, Record<string, Schema>>;

const programs = new Map(BINARY_MINORS.map((at) => [at, new GoTypes(binaryOf(at, 'kubeadm'))]));

export function schemasOf(minor: number): Schemas {
  const readable = factsOf({ minor }).readableKubeadmApis.map((api) => `kubeadm.k8s.io/${api}`);
  const schemas: Schemas = {};
  for (const [apiVersion, { goPackage, kinds }] of Object.entries(APIS)) {
    if (readable.includes(apiVersion) || !apiVersion.startsWith('kubeadm.')) {
      schemas[apiVersion] = {};
      for (const kind of kinds.map((prefix) => `${prefix}Configuration`)) {
        const struct = programs.get(nearestBinaryMinor(minor))!.struct(goPackage, kind);
        schemas[apiVersion][kind] = adjusted(struct, minor, apiVersion);
      }
    }
  }
  return schemas;
}

/** The history of each API of a group, such as `kubeadm.k8s.io`. */
export function schemaTables(
  group: string,
  byMinor: Map<number, Schemas>,
): Record<string, SchemaData> {
  const apiVersions = Object.keys(APIS).filter((api) => api.startsWith(`${group}/`));
  return Object.fromEntries(apiVersions.map((api) => [api, schemaTable(api, byMinor)]));
}

function schemaTable(apiVersion: string, byMinor: Map<number, Schemas>): SchemaData {
  const minors = [...byMinor.keys()];
  const documents = (minor: number) => Object.values(byMinor.get(minor)![apiVersion] ?? {});
  const structs = new Map(minors.map((minor) => [minor, flattened(documents(minor))]));
  const names = new Set([...structs.values()].flatMap((found) => [...found.keys()]));
  const fieldsOf = (name: string) =>
    tabulate(minors, (at) => ({
      complete: true,
      entries: structs.get(at)!.get(name) ?? new Map(),
    }));
  return {
    kinds: tabulate<true>(minors, (minor) => ({
      complete: documents(minor).every((schema) => schema.complete),
      entries: new Map(documents(minor).map((schema) => [schema.struct, true])),
    })),
    structs: Object.fromEntries([...names].sort().map((name) => [name, fieldsOf(name).entries])),
  };
}

/** The fields of every struct under the roots, with inner structs given by name. */
function flattened(roots: StructType[]): Map<string, Map<string, StoredField>> {
  const structs = new Map<string, Map<string, StoredField>>();
  const store = (field: FieldType): StoredField => {
    if (typeof field === 'string') {
      return field;
    } else if (!('struct' in field)) {
      return 'list' in field ? { list: store(field.list) } : { map: store(field.map) };
    }
    const fields = new Map(Object.entries(field.fields).map(([key, type]) => [key, store(type)]));
    if (!isDeepStrictEqual(structs.get(field.struct) ?? fields, fields)) {
      throw new Error(`Two different Go types are named ${field.struct}.`);
    }
    structs.set(field.struct, fields);
    return { struct: field.struct };
  };
  roots.forEach(store);
  return structs;
}

/** Carries the nearest binary's schema over to a minor that has none. */
function adjusted(struct: StructType, minor: number, apiVersion: string): Schema {
  const changes = recorded(minor).configFields?.[struct.struct];
  const kubeadmFields = NEWER_KUBEADM_FIELDS.filter(
    ({ since, api, kind }) => minor >= since && apiVersion.endsWith(api) && kind === struct.struct,
  );
  for (const path of [...(changes?.added ?? []), ...kubeadmFields.map((field) => field.path)]) {
    if (!NEWER_FIELD_TYPES[path]) {
      throw new Error(`Add the type of ${path}, new in 1.${minor}, to NEWER_FIELD_TYPES.`);
    }
    const [fields, key] = holderOf(struct, path);
    fields[key] = NEWER_FIELD_TYPES[path];
  }
  // Longest first, so that a field goes before the struct that holds it.
  for (const path of [...(changes?.removed ?? [])].sort((a, b) => b.length - a.length)) {
    const [fields, key] = holderOf(struct, path);
    delete fields[key];
  }
  const complete = changes ? changes.status === 'complete' : minor < FIRST_UNCONFIRMED_MINOR;
  return { complete, ...struct };
}

function holderOf(root: StructType, path: string): [Record<string, FieldType>, string] {
  const keys = path.split('.');
  const last = keys.pop()!;
  return [keys.reduce((struct, key) => struct.fields[key] as StructType, root).fields, last];
}
