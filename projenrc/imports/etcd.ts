import * as path from 'node:path';
import { FlagType, ProgramData } from '../../src/upstream/table-data';
import { condaBin, etcdBin } from '../programs/install';
import { gateListing } from './gates';
import { Listing, tabulate } from './history';
import { outputOf, readData, RecordedGates, RecordedNames } from './sources';

interface RecordedEtcd {
  readonly flags: RecordedNames & {
    /** The first release with a flag, where a patch release brought it. */
    readonly since?: Record<string, string>;
    /** Accepted, with no effect. */
    readonly ignored: string[];
  };
  readonly featureGates?: RecordedGates;
}

const MINORS = [4, 5, 6, 7];
const NO_GATES: RecordedGates = { status: 'complete', values: {} };

/** Names come from upstream's source, and for 3.4 from a binary. Types come from etcd 3.5. */
export function etcdTables(): ProgramData {
  const listed = readData<Record<string, RecordedEtcd | undefined>>('etcd.json');
  const { names, ignored, since } = listed['3.5']!.flags;
  const etcd35 = path.join(etcdBin(), 'etcd');
  const types = new Map(names.map((name) => [withoutPrefix(name), probe(etcd35, name)]));

  const listing = (complete: boolean, all: string[]): Listing<FlagType> => ({
    complete,
    entries: new Map(all.map((name) => [name, types.get(withoutPrefix(name)) ?? 'other'])),
  });
  const flags = tabulate(MINORS, (minor) => {
    const known = listed[`3.${minor}`]?.flags;
    // Later patches of 3.4 took flags over from 3.5, so one binary does not give the whole list.
    return known
      ? listing(known.status === 'complete', [...known.names, ...known.ignored])
      : listing(false, [...flagsOf34(names), ...ignored]);
  });
  const patches = Object.entries(since!).map(([name, at]) => [name, Number(at.split('.')[2])]);
  return {
    flags,
    firstPatches: { 5: Object.fromEntries(patches) },
    featureGates: tabulate(MINORS, (at) =>
      gateListing(listed[`3.${at}`]?.featureGates ?? NO_GATES),
    ),
  };
}

/** etcd's help is written by hand, so it both misses flags and names some that do not exist. */
function flagsOf34(candidates: string[]): string[] {
  const etcd = path.join(condaBin('etcd=3.4.16'), 'etcd');
  const shown = [...outputOf(etcd, ['--help']).matchAll(/^ {2}--([\w-]+)/gm)].map((hit) => hit[1]);
  return [...new Set([...shown, ...candidates])].filter(
    (name) => !offer(etcd, name, '@').includes('not defined'),
  );
}

function probe(etcd: string, name: string): FlagType | undefined {
  const accepts = (value: string) => offer(etcd, name, value).startsWith('etcd Version');
  const complaint = offer(etcd, name, '@');
  if (complaint.startsWith('etcd Version')) {
    return 'string';
  } else if (complaint.includes('invalid boolean')) {
    return 'bool';
  } else if (!complaint.includes('parse error')) {
    return undefined;
  }
  return accepts('1s') ? 'duration' : accepts('-1') ? 'int' : 'uint';
}

function offer(etcd: string, name: string, value: string): string {
  return outputOf(etcd, [`--${name}=${value}`, '--version']);
}

/** 3.6 renamed many flags by dropping the prefix. */
function withoutPrefix(name: string): string {
  return name.replace(/^experimental-/, '');
}
