import { isHostName, parseIp } from '../core/address';
import { Data, isData } from '../core/data';
import { errorAt, invalid } from '../core/errors';
import { isUnitName, isUserName } from '../core/names';
import { isFolderName, isHostPath } from '../core/paths';
import { ClusterRecord, FILLS, HOST_ROLES, RECORD_FORMAT } from './record';

const AGAIN = 'Synthesize again: this file is not for editing.';

/** Throws unless the value at `field` has the right shape. */
type Shape = (value: unknown, field: string, place: string) => void;

function shape(wanted: string, test: (value: unknown) => boolean): Shape {
  return (value, field, place) => {
    if (!test(value)) {
      throw invalid(place, field, value, `It must be ${wanted}. ${AGAIN}`);
    }
  };
}

function textThat(wanted: string, test: (text: string) => boolean): Shape {
  return shape(wanted, (value) => typeof value === 'string' && test(value));
}

function positiveInteger(wanted: string, max: number = Infinity): Shape {
  return shape(
    wanted,
    (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= max,
  );
}

function oneOf(...allowed: unknown[]): Shape {
  return shape(`one of ${allowed.join(', ')}`, (value) => allowed.includes(value));
}

function optional(inner: Shape): Shape {
  return (value, field, place) => value === undefined || inner(value, field, place);
}

const TEXT = textThat('text', () => true);
const LIST = shape('a list', Array.isArray);
const MAPPING = shape('a mapping', isData);
const FLAG = oneOf(true, false);
const NAME = textThat('a plain name, of letters, digits, "-", "_" and "."', isFolderName);

function listOf(item: Shape): Shape {
  return (value, field, place) => {
    LIST(value, field, place);
    (value as unknown[]).forEach((each, index) => item(each, `${field}[${index}]`, place));
  };
}

function mapOf(key: Shape, item: Shape): Shape {
  return (value, field, place) => {
    MAPPING(value, field, place);
    for (const [name, each] of Object.entries(value as Data)) {
      key(name, `a key of ${field}`, place);
      item(each, `${field}.${name}`, place);
    }
  };
}

/** Unknown fields pass, so that a later release can add some without a new format. */
function fields(shapes: Record<string, Shape>): Shape {
  const entries = Object.entries(shapes);
  return (value, field, place) => {
    MAPPING(value, field, place);
    for (const [name, inner] of entries) {
      inner((value as Data)[name], field === '' ? name : `${field}.${name}`, place);
    }
  };
}

const BYTES = positiveInteger('a number of bytes');
const PORT = positiveInteger('a port from 1 to 65535', 65535);
const UNIT = textThat('the name of a systemd unit', isUnitName);

const EFFECTS = fields({
  rerunsBootstrap: optional(FLAG),
  restarts: optional(listOf(UNIT)),
  reloadsFirewall: optional(UNIT),
  firstBootOnly: optional(FLAG),
  onRemove: optional(listOf(TEXT)),
  restartsOnRemove: optional(listOf(UNIT)),
});

const STEP = fields({
  firstBootOnly: optional(FLAG),
  checksum: optional(TEXT),
  restarts: optional(listOf(UNIT)),
});

const HELM_RELEASE = fields({
  name: TEXT,
  namespace: TEXT,
  repository: TEXT,
  chart: TEXT,
  version: TEXT,
  crdChart: optional(TEXT),
  valuesFile: TEXT,
  unattended: optional(FLAG),
});

const FILE = fields({
  mode: textThat('an octal mode such as "0644"', (text) => /^0[0-7]{3}$/.test(text)),
  owner: optional(textThat('"user:group"', (text) => /^[a-z_][\w-]*:[a-z_][\w-]*$/.test(text))),
  fill: optional(oneOf(...FILLS)),
  exact: optional(TEXT),
  verbatim: optional(FLAG),
  generatedScript: optional(FLAG),
  effects: optional(EFFECTS),
});

const isAddress = (text: string): boolean => parseIp(text) !== undefined || isHostName(text);

const LOGIN = fields({
  user: optional(textThat('a user name', isUserName)),
  port: optional(PORT),
  sudo: optional(FLAG),
  address: optional(textThat('a host name or an IP address', isAddress)),
});

const HOST = fields({
  role: optional(oneOf(...HOST_ROLES)),
  addresses: optional(listOf(TEXT)),
  ssh: optional(LOGIN),
  userDataLimit: optional(BYTES),
  packages: optional(listOf(TEXT)),
  steps: optional(mapOf(TEXT, STEP)),
  files: mapOf(textThat("an absolute path that stays in the host's folder", isHostPath), FILE),
});

const SAN = textThat(
  'a host name or an IP address',
  (text) => parseIp(text) !== undefined || isHostName(text.replace(/^\*\./, '')),
);

const CERTIFICATE = fields({
  authority: oneOf('cluster', 'etcd'),
  commonName: TEXT,
  organizations: optional(listOf(TEXT)),
  sans: optional(listOf(SAN)),
  usages: listOf(oneOf('server', 'client')),
});

const RECORD = fields({
  formatVersion: oneOf(RECORD_FORMAT),
  name: NAME,
  kubernetesVersion: optional(TEXT),
  initialized: optional(FLAG),
  cloud: optional(
    fields({ name: TEXT, networkCidr: optional(TEXT), subnetCidrs: optional(listOf(TEXT)) }),
  ),
  cni: optional(fields({ name: TEXT, replacesKubeProxy: optional(FLAG) })),
  checksums: optional(listOf(TEXT)),
  ownsDns: optional(FLAG),
  connectedNetworks: optional(listOf(TEXT)),
  userDataLimit: optional(BYTES),
  securityProfile: optional(TEXT),
  helmReleases: optional(listOf(HELM_RELEASE)),
  helm: optional(fields({ baseUrl: TEXT, version: TEXT, checksums: mapOf(TEXT, TEXT) })),
  waivers: listOf(fields({ rule: TEXT, reason: TEXT, field: optional(TEXT) })),
  certificates: mapOf(TEXT, CERTIFICATE),
  values: mapOf(TEXT, TEXT),
  hosts: mapOf(NAME, HOST),
});

/** Reads a `cluster.json`. Its names and paths are safe to join to a folder. */
export function parseRecord(place: string, text: string): ClusterRecord {
  const record = parseJson(place, text);
  if (!isData(record)) {
    throw errorAt(place, `this is not a JSON object. ${AGAIN}`);
  }
  refuseNewerFormat(place, record.formatVersion, RECORD_FORMAT);
  RECORD(record, '', place);
  return record as unknown as ClusterRecord;
}

export function refuseNewerFormat(place: string, format: unknown, newestKnown: number): void {
  if (typeof format === 'number' && format > newestKnown) {
    throw errorAt(
      place,
      `this file has format ${format}, and this release reads formats up to ${newestKnown}. Upgrade cdk8s-kubeadm.`,
    );
  }
}

function parseJson(place: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const problem = /^<{7} /m.test(text) ? 'has merge conflict markers' : 'is not valid JSON';
    throw errorAt(place, `this file ${problem}. ${AGAIN}`);
  }
}
