// Reads the generated tables in imports/tables. Each file is loaded when it is first asked for.
import { getOrAdd, ownValue } from '../core/collections';
import { FieldType, Schema, StructType } from './schema';
import {
  FlagType,
  GateState,
  History,
  ProgramData,
  SchemaData,
  StoredField,
  TableData,
} from './table-data';

export type KubernetesProgram =
  'kube-apiserver' | 'kube-controller-manager' | 'kube-scheduler' | 'kubelet' | 'kube-proxy';

export interface Gate {
  readonly default: boolean;
  /** A locked gate accepts only its default. */
  readonly locked: boolean;
}

/** What one minor knows. A minor outside the tables gets the nearest one's, as partial. */
export interface Table<T> {
  /** When false, a name that is not listed may still exist. */
  readonly complete: boolean;
  readonly names: string[];
  get(name: string): T | undefined;
  /** For a name that this minor lacks: the later minor that brings it. */
  addedIn(name: string): number | undefined;
  /** For a name that this minor lacks: the minor that dropped it. Holds in a partial table too. */
  removedIn(name: string): number | undefined;
}

/* eslint-disable @typescript-eslint/no-require-imports */
const FILES: Record<KubernetesProgram | 'kubeadm' | 'etcd' | 'shared', () => ProgramData> = {
  'kube-apiserver': () => require('../../imports/tables/kube-apiserver').default,
  'kube-controller-manager': () => require('../../imports/tables/kube-controller-manager').default,
  'kube-scheduler': () => require('../../imports/tables/kube-scheduler').default,
  kubelet: () => require('../../imports/tables/kubelet').default,
  'kube-proxy': () => require('../../imports/tables/kube-proxy').default,
  kubeadm: () => require('../../imports/tables/kubeadm').default,
  etcd: () => require('../../imports/tables/etcd').default,
  shared: () => require('../../imports/tables/shared').default,
};
/* eslint-enable @typescript-eslint/no-require-imports */

const API_OWNERS = new Map<string, keyof typeof FILES>([
  ['kubeadm.k8s.io', 'kubeadm'],
  ['kubelet.config.k8s.io', 'kubelet'],
  ['kubeproxy.config.k8s.io', 'kube-proxy'],
]);

const GATES: Record<GateState, Gate> = {
  on: { default: true, locked: false },
  off: { default: false, locked: false },
  'locked on': { default: true, locked: true },
  'locked off': { default: false, locked: true },
};

/** Flag names have no dashes in front. Hidden and deprecated flags are listed too. */
export function flagsOf(program: KubernetesProgram, minor: number): Table<FlagType> {
  return view(FILES[program]().flags!, minor, (type) => type);
}

const gates = new Map<string, TableData<GateState>>();

export function featureGatesOf(program: KubernetesProgram | 'kubeadm', minor: number): Table<Gate> {
  const data = getOrAdd(gates, program, () => {
    const { featureGates } = FILES[program]();
    const shared = program === 'kubeadm' ? {} : FILES.shared().featureGates.entries;
    return { ...featureGates, entries: { ...shared, ...featureGates.entries } };
  });
  return view(data, minor, (state) => GATES[state]);
}

export function admissionPluginsOf(minor: number): Table<true> {
  return view(FILES['kube-apiserver']().admissionPlugins!, minor, (known) => known);
}

/** The flags of etcd 3.`minor`. Without a patch, those of its newest. */
export function etcdFlagsOf(version: { minor: number; patch?: number }): Table<FlagType> {
  const { minor, patch = Infinity } = version;
  const { flags, firstPatches } = FILES.etcd();
  const firstPatch = firstPatches![minor] ?? {};
  return view(flags!, minor, (type, name) => (patch < firstPatch[name] ? undefined : type));
}

export function etcdFeatureGatesOf(version: { minor: number }): Table<Gate> {
  return view(FILES.etcd().featureGates, version.minor, (state) => GATES[state]);
}

const schemas = new Map<string, Schema>();

/** The fields of a config document, or undefined if this minor does not read such a document. */
export function schemaOf(apiVersion: string, kind: string, minor: number): Schema | undefined {
  const key = `${apiVersion} ${kind} ${minor}`;
  if (schemas.has(key)) {
    return schemas.get(key);
  }
  const owner = API_OWNERS.get(apiVersion.split('/')[0]);
  const api = owner && ownValue(FILES[owner]().schemas!, apiVersion);
  if (!api || !valueAt(ownValue(api.kinds.entries, kind), nearest(api.kinds, minor))) {
    return undefined;
  }
  const struct = structAt(api, kind, nearest(api.kinds, minor));
  schemas.set(key, { ...struct, complete: isComplete(api.kinds, minor) });
  return schemas.get(key);
}

function structAt(api: SchemaData, struct: string, minor: number): StructType {
  const resolve = (field: StoredField): FieldType => {
    if (typeof field === 'string') {
      return field;
    } else if ('struct' in field) {
      return structAt(api, field.struct, minor);
    }
    return 'list' in field ? { list: resolve(field.list) } : { map: resolve(field.map) };
  };
  // No prototype, since the keys that are looked up here come from users' files.
  const fields: Record<string, FieldType> = Object.create(null);
  for (const [name, history] of Object.entries(api.structs[struct])) {
    const field = valueAt(history, minor);
    if (field) {
      fields[name] = resolve(field);
    }
  }
  return { struct, fields };
}

function view<Stored, T>(
  data: TableData<Stored>,
  minor: number,
  decode: (stored: Stored, name: string) => T | undefined,
): Table<T> {
  const at = nearest(data, minor);
  const get = (name: string): T | undefined => {
    const stored = valueAt(ownValue(data.entries, name), at);
    return stored === undefined ? undefined : decode(stored, name);
  };
  /** The minors in which a name that is absent here came or went. */
  const changes = (name: string): number[] => {
    const history = ownValue(data.entries, name);
    return history && valueAt(history, at) === undefined ? Object.keys(history).map(Number) : [];
  };
  return {
    complete: isComplete(data, minor),
    get names() {
      return Object.keys(data.entries).filter((name) => get(name) !== undefined);
    },
    get,
    addedIn: (name) => changes(name).find((change) => change > at),
    removedIn: (name) =>
      changes(name)
        .filter((change) => change <= at)
        .pop(),
  };
}

function valueAt<T>(history: History<T> | undefined, minor: number): T | undefined {
  let value: T | null = null;
  for (const from in history) {
    value = Number(from) <= minor ? history[Number(from)] : value;
  }
  return value ?? undefined;
}

function nearest({ oldest, newest }: TableData<unknown>, minor: number): number {
  return Math.max(oldest, Math.min(newest, minor));
}

function isComplete(data: TableData<unknown>, minor: number): boolean {
  return nearest(data, minor) === minor && !data.partial.includes(minor);
}
