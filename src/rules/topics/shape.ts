import { KNOWN_MINORS, OLDEST_MINOR } from '../../core/minors';
import { FieldType, Schema, schemaOf, StructType } from '../../core/tables';
import { ClusterModel } from '../model';
import { Document, Value } from '../read';
import { CONFIG_GROUPS, KUBEADM_GROUP } from '../read/kinds';
import { Report, Rule } from '../rule';
import { closest, didYouMean } from '../suggest';
import { judge, minorsOf, Verdict } from './by-minor';
import { describeType, Misfit, misfitsIn, placesOf, typeAt } from './shape-walk';

const KUBELET_API = 'kubelet.config.k8s.io/v1beta1';
const PROXY_API = 'kubeproxy.config.k8s.io/v1alpha1';
const V1BETA2 = `${KUBEADM_GROUP}/v1beta2`;
const V1BETA3 = `${KUBEADM_GROUP}/v1beta3`;
const V1BETA4 = `${KUBEADM_GROUP}/v1beta4`;
/** But for these, v1beta2 has the fields of v1beta3. */
const ONLY_IN_V1BETA2 = ['useHyperKubeImage', 'dns.type'];
const MOVED_IN_V1BETA4 = new Map([
  ['apiServer.timeoutForControlPlane', 'timeouts.controlPlaneComponentHealthCheck of Init or Join'],
  ['discovery.timeout', 'timeouts.discovery'],
]);
/** The first minor that no longer reads each version of the scheduler's configuration. */
const SCHEDULER_APIS = new Map([
  ['v1', Infinity],
  ['v1beta3', 29],
  ['v1beta2', 28],
  ['v1beta1', OLDEST_MINOR],
]);

/** A kind of document, and the minors by whose schemas the cluster's are judged. */
interface Shape {
  readonly apiVersion: string;
  readonly kind: string;
  readonly minors: number[];
  /** That of the last of those minors. */
  readonly schema: Schema;
}

function shapeOf(cluster: ClusterModel, written: string, kind: string): Shape | undefined {
  return cluster.once(`shape ${written} ${kind}`, () => {
    const apiVersion = written === V1BETA2 ? V1BETA3 : written;
    const reads = (minor: number): boolean => schemaOf(apiVersion, kind, minor) !== undefined;
    let minors = minorsOf(cluster).filter(reads);
    if (minors.length === 0) {
      // The version does not read this document, but its fields can still be judged.
      const readers = KNOWN_MINORS.filter(reads);
      minors = (cluster.minor ?? 0) > readers[0] ? readers.slice(-1) : readers.slice(0, 1);
    }
    const schema = minors.length
      ? schemaOf(apiVersion, kind, minors[minors.length - 1])
      : undefined;
    return schema && { apiVersion, kind, minors, schema };
  });
}

function misfitsOf(cluster: ClusterModel): [Misfit, Shape][] {
  return cluster.once(misfitsOf, () => {
    const check = (config: Value, apiVersion: string, kind: string): [Misfit, Shape][] => {
      const shape = shapeOf(cluster, apiVersion, kind);
      return (shape ? misfitsIn(config, shape.schema) : [])
        .filter(({ at }) => apiVersion !== V1BETA2 || !ONLY_IN_V1BETA2.includes(at.field))
        .map((misfit) => [misfit, shape as Shape]);
    };
    const patched = cluster.configsFor('kubelet').filter((config) => !(config instanceof Document));
    return [
      ...cluster.configs.flatMap((each) => check(each, `${each.group}/${each.version}`, each.kind)),
      ...patched.flatMap((config) => check(config, KUBELET_API, 'KubeletConfiguration')),
    ];
  });
}

/** Where a field that is unknown here does belong, or what it was meant to be. */
function whereItBelongs({ at, type }: Misfit, shape: Shape): string | undefined {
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

function reportUnknown(cluster: ClusterModel, report: Report, misfit: Misfit, shape: Shape): void {
  const { at } = misfit;
  const { apiVersion, kind, minors } = shape;
  const has = (minor: number): boolean => !!typeAt(schemaOf(apiVersion, kind, minor), at.path);
  const remedy = whereItBelongs(misfit, shape);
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
  judge(cluster, report, at, verdictFor, minors);
}

function typeRemedy(at: Value, type: FieldType): string | undefined {
  if (/[eE]xtraArgs$/.test(String(at.key))) {
    return describeType(type) === 'a list'
      ? 'v1beta4 takes a list of "- name: FLAG" with "value: TEXT". `kubeadm config migrate` converts a file.'
      : 'Before v1beta4, arguments are a mapping of "FLAG: TEXT".';
  }
  if (typeof at.raw === 'object') {
    return undefined;
  }
  if (typeof type !== 'string') {
    return 'list' in type ? 'Put "- " before each item, on a line of its own.' : undefined;
  }
  const looksRight = type === 'bool' ? /^(true|false)$/i : /^-?[\d.]+$/;
  const isQuoted = /int|bool|float/.test(type) && looksRight.test(at.string ?? '');
  return type === 'string'
    ? 'Put the value in quotes.'
    : isQuoted
      ? 'Remove the quotes.'
      : undefined;
}

function describeValue({ raw }: Value): string {
  if (typeof raw === 'object') {
    return Array.isArray(raw) ? 'a list' : 'a mapping';
  }
  return typeof raw === 'string' ? 'text' : `an unquoted ${typeof raw}`;
}

function checkApiVersion(cluster: ClusterModel, report: Report, config: Document): void {
  const { kind, group, version } = config;
  const at = config.get('apiVersion');
  const wanted = CONFIG_GROUPS.get(kind);
  if (!wanted) {
    // The kubelet's group has more kinds than the one that the rules know.
    const guess = closest(kind, CONFIG_GROUPS.keys());
    if (group === KUBEADM_GROUP || kind === '' || guess) {
      const remedy = guess ? `Did you mean ${guess}?` : 'Name a kind such as ClusterConfiguration.';
      report(config.get('kind'), `${group} has no kind "${kind}".`, { remedy });
    }
    return;
  }
  if (group !== wanted) {
    const remedy = `Use an apiVersion that starts with ${wanted}/.`;
    return report(at, `The apiVersion of this ${kind} is missing or of another group.`, { remedy });
  }
  const isScheduler = kind === 'KubeSchedulerConfiguration';
  const reads = (minor: number, api: string = version): boolean =>
    isScheduler
      ? minor < (SCHEDULER_APIS.get(api) ?? 0)
      : schemaOf(`${group}/${api}`, kind, minor) !== undefined;
  if (isScheduler) {
    cluster.unchecked.add(`The field names of the ${kind} were not checked.`);
  }
  judge(cluster, report, at, (minor) => {
    if (reads(minor)) {
      return undefined;
    }
    const usable = ['v1', 'v1beta4', 'v1beta3', 'v1beta1', 'v1alpha1'].find((v) => reads(minor, v));
    const convert =
      group === KUBEADM_GROUP ? ' `kubeadm config migrate` converts older files.' : '';
    return {
      message: `Kubernetes 1.${minor} does not read a ${kind} with apiVersion ${group}/${version}.`,
      remedy: usable ? `Use ${group}/${usable}.${convert}` : 'Remove the document.',
      unsure: !KNOWN_MINORS.includes(minor) && !KNOWN_MINORS.some((known) => reads(known)),
    };
  });
  if (cluster.minors.length === 0 && !cluster.version && group === KUBEADM_GROUP) {
    const message = `No kubeadm from 1.${OLDEST_MINOR} on reads apiVersion ${group}/${version}.`;
    report(at, message, { severity: /^v1(alpha\d|beta[12])$/.test(version) ? 'warning' : 'error' });
  }
}

export const SHAPE_RULES: Rule[] = [
  {
    id: 'api-version',
    severity: 'error',
    breaks: 'A document has a kind or apiVersion that this Kubernetes version does not read.',
    fix: 'Use v1beta3 up to 1.30 and v1beta4 from 1.31. `kubeadm config migrate` converts a file.',
    check(cluster, report) {
      cluster.configs.forEach((config) => checkApiVersion(cluster, report, config));
    },
  },
  {
    id: 'unknown-field',
    severity: 'error',
    breaks:
      'A field is misspelt, misplaced or not in this version. `kubeadm init` only warns, and boots without the setting.',
    fix: 'Correct the name or the indentation, or remove the field.',
    check(cluster, report) {
      for (const [misfit, shape] of misfitsOf(cluster)) {
        if (misfit.isUnknown) {
          reportUnknown(cluster, report, misfit, shape);
        }
      }
    },
  },
  {
    id: 'wrong-type',
    severity: 'error',
    breaks:
      'A value has the wrong type, such as an unquoted number where text is wanted. kubeadm refuses the file.',
    fix: 'Write the value as the type that the field has.',
    check(cluster, report) {
      for (const [{ at, type, isUnknown }, { kind }] of misfitsOf(cluster)) {
        if (!isUnknown) {
          const is =
            typeof at.raw === 'number' && /int/.test(`${type}`) ? at.raw : describeValue(at);
          const message = `${at.field} is ${is} but must be ${describeType(type)}, so this ${kind} cannot be read.`;
          report(at, message, { remedy: typeRemedy(at, type) });
        }
      }
    },
  },
];
