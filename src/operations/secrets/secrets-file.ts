import { KeyObject, X509Certificate } from 'node:crypto';
import { addIfNew } from '../../core/collections';
import { Data, isData } from '../../core/data';
import { errorAt, InputError, Refusal } from '../../core/errors';
import { isFolderName } from '../../core/paths';
import { WHOLE_BOOTSTRAP_TOKEN } from '../../core/redact';
import { Authority } from '../../model/placeholder';
import { refuseNewerFormat } from '../../model/record-parser';
import { Ca, parseCa, parseCertificates, parseKey, Pem } from './authority';
import { CertificateSeed } from './leaf';
import { parseSecretYaml } from './secret-yaml';

export const SECRETS_FORMAT = 1;

/**
 * One cluster's secrets. Stored by users: every format must stay readable. What is absent is
 * missed only by a host that needs it.
 */
export interface SecretsFile {
  /** How a message names the file. */
  readonly place: string;
  readonly cluster: string;
  readonly bootstrapToken?: string;
  /** By `<pool>.<name>`. */
  readonly poolTokens: ReadonlyMap<string, string>;
  readonly certificateKey?: string;
  readonly encryptionKeys: ReadonlyMap<string, string>;
  readonly values: ReadonlyMap<string, string>;
  readonly ca: Partial<Record<Authority, Ca>>;
  /** This key and the front-proxy CA have no placeholder, so no host file or user data holds them. */
  readonly serviceAccountKey?: KeyObject;
  readonly frontProxyCa?: Ca;
  readonly certificateSeed?: CertificateSeed;
  /** Certificates of an ECDSA CA, by id. */
  readonly signed: ReadonlyMap<string, X509Certificate>;
}

/** What a text must be, in words and as a test. */
type Form = readonly [wanted: string, test: (text: string) => boolean];

const TOKEN: Form = [
  '6 lower-case letters or digits, a dot, and 16 more',
  (text) => WHOLE_BOOTSTRAP_TOKEN.test(text),
];
const HEX_KEY: Form = ['64 hexadecimal digits', (text) => /^[\da-f]{64}$/i.test(text)];
const AES_KEY: Form = [
  '32 bytes in base64 (or 16 or 24, for an existing AES key)',
  (text) => {
    const bytes = Buffer.from(text, 'base64');
    return [16, 24, 32].includes(bytes.length) && bytes.toString('base64') === text;
  },
];
const TIME: Form = [
  'a time such as 2030-01-31T12:00:00Z',
  (text) =>
    /^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:?\d\d)$/.test(text) && !Number.isNaN(Date.parse(text)),
];
const DAYS: Form = ['a number of days from 1 to 99999', (text) => /^[1-9]\d{0,4}$/.test(text)];
const FORMAT: Form = [`${SECRETS_FORMAT}`, (text) => text === `${SECRETS_FORMAT}`];
const CLUSTER: Form = ["the name of the cluster's folder", isFolderName];
const TEXT: Form = [
  "text: put it in 'single quotes'",
  // Half a surrogate pair cannot be written as UTF-8.
  (text) => !/\p{Surrogate}/u.test(text),
];

/** The secrets in a text, which holds one YAML document for each cluster. */
export function parseSecrets(place: string, text: string): SecretsFile[] {
  const documents = parseSecretYaml(place, text);
  if (documents.length === 0) {
    throw errorAt(place, 'this is empty. Give the file that "cdk8s-kubeadm secrets" wrote.');
  }
  return documents.map((document) => parseDocument(place, document));
}

/** The one of `files` that belongs to a cluster. */
export function secretsOf(cluster: string, files: readonly SecretsFile[]): SecretsFile {
  const [own, ...twins] = files.filter((file) => file.cluster === cluster);
  if (!own) {
    const others = files.map((file) => `"${file.cluster}"`).join(', ');
    throw new Refusal(
      `${files[0].place} holds the secrets of ${others}, not of "${cluster}". Give that cluster's own file or, if you renamed the cluster, change "cluster" in this one.`,
    );
  }
  if (twins.length > 0) {
    throw errorAt(own.place, `the secrets of "${cluster}" are here twice. Keep one document.`);
  }
  return own;
}

/** SOPS keeps its metadata in each document that it encrypts. */
export function isEncrypted(document: unknown): boolean {
  return isData(document) && isData(document.sops);
}

function parseDocument(place: string, document: unknown): SecretsFile {
  if (isEncrypted(document)) {
    throw errorAt(
      place,
      'this is still encrypted with SOPS. For render, pipe "sops --decrypt FILE" into "--secrets -". To change the file, decrypt it first.',
    );
  }
  if (!isData(document) || document.formatVersion === undefined) {
    throw errorAt(
      place,
      'this is not a secrets file: it has no formatVersion. Give the file that "cdk8s-kubeadm secrets" wrote, decrypted.',
    );
  }
  refuseNewerFormat(place, Number(document.formatVersion), SECRETS_FORMAT);
  const top = new Section(place, '', document);
  top.required('formatVersion', FORMAT);
  const [ca, certificates] = [top.section('ca'), top.section('certificates')];
  const signed = certificates.section('signed');
  return {
    place,
    cluster: top.required('cluster', CLUSTER),
    bootstrapToken: top.optional('bootstrapToken', TOKEN),
    poolTokens: poolTokensIn(top),
    certificateKey: top.optional('certificateKey', HEX_KEY),
    encryptionKeys: top.section('encryptionKeys').all(AES_KEY),
    values: top.section('values').all(TEXT),
    ca: { cluster: caIn(ca.section('cluster')), etcd: caIn(ca.section('etcd')) },
    serviceAccountKey: keyIn(top, 'serviceAccountKey'),
    frontProxyCa: caIn(ca.section('frontProxy')),
    certificateSeed: certificates.isEmpty ? undefined : certificateSeedIn(certificates),
    signed: new Map(signed.keys.map((id) => [id, parseCertificates(signed.pem(id))[0]])),
  };
}

/** The cluster names a token's Secret by the part before the dot, so two that share it would be one. */
function poolTokensIn(top: Section): Map<string, string> {
  const taken = new Set([top.optional('bootstrapToken', TOKEN)?.split('.')[0]]);
  const isOwn: Form = [
    `${TOKEN[0]}, and begin unlike every other token`,
    (text) => TOKEN[1](text) && addIfNew(taken, text.split('.')[0]),
  ];
  return top.section('poolTokens').all(isOwn);
}

function caIn(pair: Section): Ca | undefined {
  const hasKey = pair.optional('key', TEXT) !== undefined;
  return pair.isEmpty ? undefined : parseCa(pair.pem('crt'), hasKey ? pair.pem('key') : undefined);
}

function keyIn(section: Section, name: string): KeyObject | undefined {
  return section.optional(name, TEXT) === undefined ? undefined : parseKey(section.pem(name));
}

function certificateSeedIn(certificates: Section): CertificateSeed {
  return {
    seed: Buffer.from(certificates.required('seed', HEX_KEY), 'hex'),
    issuedAt: new Date(certificates.required('issuedAt', TIME)),
    validDays: Number(certificates.required('validDays', DAYS)),
  };
}

/** A mapping in the file. Its errors name the field and never show the value. */
class Section {
  constructor(
    private readonly place: string,
    private readonly prefix: string,
    private readonly data: Data,
  ) {}

  public get keys(): string[] {
    return Object.keys(this.data);
  }

  public get isEmpty(): boolean {
    return this.keys.length === 0;
  }

  public section(key: string): Section {
    const value = this.data[key] ?? {};
    if (!isData(value)) {
      throw this.error(key, 'must be a mapping, with a space after the colon of each name');
    }
    return new Section(this.place, `${this.prefix}${key}.`, value);
  }

  /** An empty value counts as absent. */
  public optional(key: string, [wanted, test]: Form): string | undefined {
    const value = this.data[key] ?? '';
    if (typeof value !== 'string' || (value !== '' && !test(value))) {
      throw this.error(key, `must be ${wanted}`);
    }
    if (value.startsWith('ENC[AES256_GCM,')) {
      throw this.error(key, 'is still encrypted with SOPS. Decrypt the file first');
    }
    return value === '' ? undefined : value;
  }

  public required(key: string, form: Form): string {
    const value = this.optional(key, form);
    if (value === undefined) {
      throw this.error(key, 'is missing. Restore it from a copy of the file');
    }
    return value;
  }

  public pem(key: string): Pem {
    return { place: `${this.place} (${this.prefix}${key})`, text: this.required(key, TEXT) };
  }

  /** Every value that is not empty, by its key. */
  public all(form: Form): Map<string, string> {
    const present = this.keys.filter((key) => (this.data[key] ?? '') !== '');
    return new Map(present.map((key) => [key, this.required(key, form)]));
  }

  private error(key: string, problem: string): InputError {
    return errorAt(this.place, `${this.prefix}${key} ${problem}.`);
  }
}
