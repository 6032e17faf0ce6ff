import { readFileSync } from 'node:fs';
import { ownValue, unique } from '../../core/collections';
import { nonEmpty } from '../../core/data';
import { errorAt, InputError, Refusal } from '../../core/errors';
import { decodeText } from '../../core/text';
import { toYaml } from '../../core/yaml';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { unlessAbsent } from '../../model/load/file-set';
import { Authority, SecretRef } from '../../model/placeholder';
import { ClusterRecord } from '../../model/record';
import { AUTHORITIES, expiryOf, keyPem, parseCa, Pem } from './authority';
import {
  newCa,
  newCertificateSeed,
  newKey,
  newRsaKey,
  newToken,
  withSignedCertificates,
} from './generate';
import { Outcome, SecretsOptions } from './options';
import { SECRETS_FORMAT } from './secrets-file';
import { poolTokenIdsIn, secretRefsOf } from './template';

const DEFAULT_ENCRYPTION_KEY = 'key1';
const CA_FLAGS = { cluster: '--ca', etcd: '--etcd-ca' };

/** The text of a new secrets file. */
export async function createSecrets(
  cluster: ClusterFolder,
  options: SecretsOptions,
): Promise<Outcome> {
  const { record } = cluster;
  const refs = secretRefsOf(cluster);
  const named = (kind: string): string[] =>
    refs.flatMap((ref) => (ref.kind === kind && 'name' in ref ? [ref.name] : []));
  const keyNames = unique([DEFAULT_ENCRYPTION_KEY, ...named('encryptionKey')]);
  const valueNames = unique([...Object.keys(record.values), ...named('value')]);

  const given = {
    cluster: existingCa('cluster', options.caCert, options.caKey, refs, record),
    etcd: existingCa('etcd', options.etcdCaCert, options.etcdCaKey, refs, record),
  };
  const [clusterCa, etcdCa, frontProxyCa, serviceAccountKey] = await Promise.all([
    given.cluster ?? newCa('cluster'),
    given.etcd ?? newCa('etcd'),
    // A running cluster has its own, and a restore with others would void every pod's token.
    record.initialized ? undefined : newCa('frontProxy'),
    record.initialized ? undefined : newRsaKey().then(keyPem),
  ]);
  const sections = [
    '# Secrets for "cdk8s-kubeadm render". Keep a copy, and never commit them unencrypted.\n' +
      toYaml({ formatVersion: SECRETS_FORMAT, cluster: record.name }),
    valuesSection(valueNames, record),
    toYaml({
      bootstrapToken: newToken(),
      poolTokens: nonEmpty(Object.fromEntries(poolTokenIdsIn(refs).map((id) => [id, newToken()]))),
      certificateKey: newKey('hex'),
      encryptionKeys: Object.fromEntries(keyNames.map((name) => [name, newKey('base64')])),
      serviceAccountKey,
      ca: { cluster: clusterCa, etcd: etcdCa, frontProxy: frontProxyCa },
      certificates: newCertificateSeed(),
    }),
  ];
  const { text } = await withSignedCertificates(options.out, sections.join('\n'), record);

  const report = [`Created ${options.out}. Keep a copy, and never commit it unencrypted.`];
  if (valueNames.length > 0) {
    report.push(`Before render, fill in under "values": ${valueNames.join(', ')}.`);
  }
  if (record.initialized) {
    const generated = AUTHORITIES.filter((authority) => !given[authority]);
    const parts = [...generated.map((authority) => `the ${authority} CA`), 'the encryption keys'];
    report.push(
      `"${record.name}" already runs, and does not know what is new in this file: ${parts.join(', ')}. Before you add a host, use the cluster's original file, or put the CAs and keys that it uses into this one.`,
      'The file lacks the service-account key and the front-proxy CA, which a restore needs. To collect them from a control plane, run this again with --fetch-keys.',
    );
  }
  return { text, report };
}

function valuesSection(names: string[], { values }: ClusterRecord): string {
  const entries = names.map((name) => {
    const purpose = ownValue(values, name)?.replace(/[\s\p{C}]+/gu, ' ') ?? '';
    return `${purpose && `  # ${purpose}\n`}  ${toYaml({ [name]: '' })}`;
  });
  return `# What only you have. Write each between 'single quotes', or as a block after |.\nvalues:\n${entries.join('')}`;
}

function existingCa(
  authority: Authority,
  crtFile: string | undefined,
  keyFile: string | undefined,
  refs: readonly SecretRef[],
  record: ClusterRecord,
): object | undefined {
  const flag = CA_FLAGS[authority];
  if (crtFile === undefined) {
    if (keyFile !== undefined) {
      throw new InputError(`${flag}-key needs ${flag}-cert too.`);
    }
    return undefined;
  }
  const needsKey =
    Object.values(record.certificates).some((request) => request.authority === authority) ||
    refs.some((ref) => ref.kind === 'ca' && ref.authority === authority && ref.part === 'key');
  if (keyFile === undefined && needsKey) {
    throw new InputError(`"${record.name}" needs the key of this CA too. Add ${flag}-key.`);
  }
  const ca = parseCa(readPem(crtFile), keyFile === undefined ? undefined : readPem(keyFile));
  if (expiryOf(ca.certificate).getTime() <= Date.now()) {
    throw new Refusal(`${crtFile} expired on ${ca.certificate.validTo}. Give a CA that is valid.`);
  }
  return { crt: ca.crt, key: ca.key && keyPem(ca.key) };
}

function readPem(file: string): Pem {
  const bytes = unlessAbsent(() => readFileSync(file));
  if (bytes === undefined) {
    throw errorAt(file, 'there is no such file. Give a PEM file, such as ca.crt or ca.key.');
  }
  return { place: file, text: decodeText(bytes) };
}
