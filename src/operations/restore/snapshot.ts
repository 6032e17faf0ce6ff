import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { errorAt, Refusal } from '../../core/errors';
import { unlessAbsent } from '../../model/load/file-set';
import { NOTHING_CHANGED } from '../apply/refuse';
import { SecretsFile } from '../secrets/secrets-file';

const CHECKSUM_BYTES = 32;
/** From the note on the ConfigMap in which every namespace has the cluster's CA. */
const CA_CONFIG_MAP = 'Contains a CA bundle that can be used to verify the kube-apiserver';
const ENCRYPTED = /k8s:enc:(?:(?:aescbc|aesgcm|secretbox):v1|kms:v[12]):([\w.-]+):/g;
/** How much of each chunk is searched again with the next, so that no match is cut in two. */
const OVERLAP = 256;

export interface Snapshot {
  readonly path: string;
  readonly bytes: number;
  /** The names of the keys and KMS plugins that anything in it is encrypted with. */
  readonly keyNames: string[];
}

/** Reads a snapshot through once, and refuses one that is damaged or of another cluster. */
export async function checkedSnapshot(path: string, { ca, place }: SecretsFile): Promise<Snapshot> {
  const stats = unlessAbsent(() => fs.statSync(path));
  if (!stats?.isFile()) {
    throw errorAt(path, 'there is no such file. Give --snapshot a snapshot of etcd.');
  }
  // The last whole line of a certificate is part of its signature.
  const caLine =
    ca.cluster?.certificate
      .toString()
      .match(/^.{64}$/gm)
      ?.at(-1) ?? '';
  const hash = createHash('sha256');
  const keyNames = new Set<string>();
  let [tail, hasSomeCa, hasOurCa] = ['', false, false];
  const length = stats.size - CHECKSUM_BYTES;
  for await (const chunk of length > 0
    ? fs.createReadStream(path, { end: length - 1, highWaterMark: 1 << 20 })
    : []) {
    hash.update(chunk);
    const text = tail + chunk.toString('latin1');
    hasSomeCa ||= text.includes(CA_CONFIG_MAP);
    hasOurCa ||= text.includes(caLine);
    [...text.matchAll(ENCRYPTED)].forEach(([, name]) => keyNames.add(name));
    tail = text.slice(-OVERLAP);
  }
  // etcd ends a snapshot with the SHA-256 of all that comes before.
  if (
    length <= 0 ||
    !hash.digest().equals(await buffer(fs.createReadStream(path, { start: length })))
  ) {
    throw errorAt(
      path,
      `this is damaged, or is no snapshot of etcd. Give a whole, uncompressed one. ${NOTHING_CHANGED}`,
    );
  }
  if (hasSomeCa && !hasOurCa) {
    throw new Refusal(
      `${path} is of a cluster with another CA than ${place}. Give a snapshot and a secrets file that belong together. ${NOTHING_CHANGED}`,
    );
  }
  return { path, bytes: stats.size, keyNames: [...keyNames] };
}
