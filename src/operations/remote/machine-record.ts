// What a host remembers, at HOST_PATH.record. Each line is a word and a value, or a line of
// sha256sum. The bootstrap script writes only the latter. Lines of other kinds are ignored.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';

export interface MachineRecord {
  readonly cluster?: string;
  /** The name of the host, or of its pool. */
  readonly host?: string;
  /** The id of the cluster folder that it is at. */
  readonly folder?: string;
  /** The ids of the folders that unfinished runs were taking it to. */
  readonly targets: string[];
  /** The files that those runs may have changed. */
  readonly writing: string[];
  /** The target to which `kubeadm upgrade` has taken its static pods. */
  readonly upgraded?: string;
  /** The id of the boot that an unfinished `--reboot` is to end. */
  readonly reboot?: string;
  /** Set from the renewal of its certificates until its pods have restarted with them. */
  readonly renewing?: string;
  /** Set during a `restore`: `new-keys` if that had to make the shared keys, and else `old-keys`. */
  readonly restoring?: string;
  /** The SHA-256 of each file, as it was left. */
  readonly files: ReadonlyMap<string, string>;
}

export const EMPTY_RECORD: MachineRecord = { targets: [], writing: [], files: new Map() };

export function parseMachineRecord(text: string): MachineRecord | undefined {
  if (text === '') {
    return undefined;
  }
  const values = (word: string): string[] =>
    [...text.matchAll(new RegExp(`^${word} (.+)$`, 'gm'))].map(([, value]) => value);
  return {
    cluster: values('cluster')[0],
    host: values('host')[0],
    folder: values('folder')[0],
    upgraded: values('upgraded')[0],
    reboot: values('reboot')[0],
    renewing: values('renewing')[0],
    restoring: values('restoring')[0],
    targets: values('target'),
    writing: values('writing'),
    files: parseChecksums(text),
  };
}

export function machineRecordText({ targets, writing, files, ...single }: MachineRecord): string {
  const lines = [
    ...Object.entries(single).flatMap(([word, value]) =>
      value === undefined ? [] : `${word} ${value}`,
    ),
    ...targets.map((id) => `target ${id}`),
    ...writing.map((path) => `writing ${path}`),
    ...[...files].map(([path, checksum]) => `${checksum}  ${path}`),
  ];
  return `${lines.join('\n')}\n`;
}

export function parseChecksums(text: string): Map<string, string> {
  return new Map(
    [...text.matchAll(/^([\da-f]{64}) {2}(.+)$/gm)].map(([, checksum, path]) => [path, checksum]),
  );
}

export function checksumOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** A script for a host that replaces a file of its state with standard input, whole or not at all. */
export function storeInput(path: string, bytes: number): string {
  const whole = `[ "$(wc -c <${path}.new)" -eq ${bytes} ]`;
  return `mkdir -p ${posix.dirname(path)} && umask 077 && cat >${path}.new && ${whole} && sync ${path}.new && mv ${path}.new ${path}`;
}
