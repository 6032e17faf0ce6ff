import { Data, isData } from '../../core/data';
import { errorAt, Refusal } from '../../core/errors';
import { Ca, keyPem, parseCa, parseKey, Pem, timeText } from './authority';
import { Outcome } from './options';
import { parseSecretYaml, withValue } from './secret-yaml';
import { SecretsFile } from './secrets-file';
import { isSamePem, SharedKeys } from './shared-keys';

/** What a control plane has in its certificatesDir. */
interface FetchedKeys {
  readonly host: string;
  readonly keys: SharedKeys;
}

/** A field of the secrets file that is to get the host's value. */
interface Change {
  readonly path: readonly string[];
  readonly value: unknown;
  /** Whether the file has another value there. */
  readonly replaces: boolean;
}

/** The text of a secrets file with a control plane's keys in it. What they replace is kept. */
export function withFetchedKeys(text: string, secrets: SecretsFile, fetched: FetchedKeys): Outcome {
  requireSameCluster(secrets, fetched);
  const { host, keys } = fetched;
  // Without its key, the etcd CA is that of an external etcd, which kubeadm did not make.
  const hasEtcdCa = keys['etcd/ca.crt'] && keys['etcd/ca.key'];
  const changes = [
    ...serviceAccountChanges(secrets, fetched),
    ...caChanges('frontProxy', secrets.frontProxyCa, caOf(fetched, 'front-proxy-ca')),
    ...(hasEtcdCa ? caChanges('etcd', secrets.ca.etcd, caOf(fetched, 'etcd/ca')) : []),
  ];

  const [before] = parseSecretYaml(secrets.place, text);
  const report: string[] = [];
  let edited = text;
  let time: string | undefined;
  for (const { path, value, replaces } of changes) {
    let line = `Stored ${path.join('.')} from ${host}.`;
    if (replaces) {
      time ??= unusedTime(secrets, before);
      const backup = ['replaced', time, ...path];
      edited = withValue(edited, backup, valueAt(before, path));
      line += ` The file had another, which is now under ${backup.join('.')}.`;
    }
    edited = withValue(edited, path, value);
    report.push(line);
  }
  if (changes.length === 0) {
    report.push(`${secrets.place} already has the keys of ${host}. Nothing was changed.`);
  }
  if (!secrets.ca.cluster?.key) {
    report.push('The file lacks ca.cluster.key, which a restore needs. Copy ca.key there.');
  }
  return { text: edited, report };
}

function requireSameCluster({ place, ca }: SecretsFile, fetched: FetchedKeys): void {
  const { host } = fetched;
  if (!ca.cluster) {
    throw new Refusal(
      `${place}: ca.cluster.crt is missing, so nothing shows that ${host} belongs to this cluster. Add the CA's PEM text there.`,
    );
  }
  if (!isSamePem(ca.cluster.crt, pemOf(fetched, 'ca.crt').text)) {
    throw new Refusal(
      `the ca.crt of ${host} is not the cluster CA in ${place}, so no key was stored. Check the host's address. If it is right, use the cluster's original file, or create one with --ca-cert and --ca-key.`,
    );
  }
}

function serviceAccountChanges({ serviceAccountKey }: SecretsFile, fetched: FetchedKeys): Change[] {
  const stored = serviceAccountKey && keyPem(serviceAccountKey);
  const value = keyPem(parseKey(pemOf(fetched, 'sa.key')));
  return isSamePem(stored, value)
    ? []
    : [{ path: ['serviceAccountKey'], value, replaces: stored !== undefined }];
}

function caChanges(name: string, stored: Ca | undefined, { crt, key }: Ca): Change[] {
  const pair = { crt, key: key && keyPem(key) };
  if (!isSamePem(stored?.crt, crt)) {
    return [{ path: ['ca', name], value: pair, replaces: stored !== undefined }];
  }
  return key && !stored?.key
    ? [{ path: ['ca', name, 'key'], value: pair.key, replaces: false }]
    : [];
}

/** kubeadm runs without a CA's key when something else signs the certificates. */
function caOf(fetched: FetchedKeys, stem: string): Ca {
  const key = fetched.keys[`${stem}.key`] ? pemOf(fetched, `${stem}.key`) : undefined;
  return parseCa(pemOf(fetched, `${stem}.crt`), key);
}

function pemOf({ host, keys }: FetchedKeys, file: string): Pem {
  const text = keys[file];
  if (!text) {
    throw new Refusal(
      `${host} has no ${file}, so no key was stored. Run this again once kubeadm has finished there.`,
    );
  }
  return { place: `${host} (${file})`, text };
}

/** Now, or the next second under which the file keeps nothing yet. */
function unusedTime({ place }: SecretsFile, document: unknown): string {
  const earlier = valueAt(document, ['replaced']) ?? {};
  if (!isData(earlier)) {
    throw errorAt(place, 'replaced must be a mapping. Give what is there another name.');
  }
  for (let time = Date.now(); ; time += 1000) {
    const name = timeText(new Date(time));
    if (!Object.hasOwn(earlier, name)) {
      return name;
    }
  }
}

function valueAt(document: unknown, path: readonly string[]): unknown {
  return path.reduce((data, key) => (data as Data | undefined)?.[key], document);
}
