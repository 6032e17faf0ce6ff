import { readFileSync } from 'node:fs';
import { KNOWN_MINORS } from '../../src/upstream/minors';
import { FlagType, TableData } from '../../src/upstream/table-data';
import { Listing, tabulate } from './history';
import { BINARY_MINORS, binaryOf, helpOf, nearestBinaryMinor, outputOf, recorded } from './sources';

/** The words that `--help` puts after a flag. A boolean has none. */
const HELP_TYPES: Record<string, FlagType> = {
  '': 'bool',
  duration: 'duration',
  float: 'float',
  float32: 'float',
  int: 'int',
  int32: 'int32',
  ip: 'ip',
  Level: 'int32',
  mapStringBool: 'mapStringBool',
  mapStringString: 'mapStringString',
  string: 'string',
  stringArray: 'string',
  strings: 'list',
  uint: 'uint',
  uint16: 'uint16',
  uint32: 'uint32',
};

/** The parser that complains of a nonsense value gives the type away. */
const PARSERS: [RegExp, FlagType][] = [
  [/flag: strconv\.ParseBool/, 'bool'],
  [/flag: strconv\.ParseInt/, 'int'],
  [/flag: strconv\.ParseUint/, 'uint'],
  [/flag: strconv\.ParseFloat/, 'float'],
  [/flag: time: invalid duration/, 'duration'],
];

export function flagTable(program: string): TableData<FlagType> {
  const candidates = new Set(
    KNOWN_MINORS.flatMap(
      (minor) => recorded(minor).flags?.[program].names ?? [...shownFlags(program, minor).keys()],
    ),
  );
  const read = new Map(BINARY_MINORS.map((at) => [at, flagsOfBinary(program, at, candidates)]));
  return tabulate(KNOWN_MINORS, (minor) => {
    const known = read.get(nearestBinaryMinor(minor))!;
    const listed = recorded(minor).flags?.[program];
    if (!listed) {
      return { complete: true, entries: known };
    }
    const entries = new Map(listed.names.map((name) => [name, known.get(name) ?? 'other']));
    return { complete: listed.status === 'complete', entries };
  });
}

export function admissionPluginTable(): TableData<true> {
  return tabulate(KNOWN_MINORS, (minor): Listing<true> => {
    const listed = recorded(minor).admissionPlugins;
    const names =
      listed?.names ??
      /list of admission plugins: ([\w, ]+)\./
        .exec(helpOf(minor, 'kube-apiserver'))![1]
        .split(', ');
    return {
      complete: listed?.status !== 'partial',
      entries: new Map(names.map((name) => [name, true])),
    };
  });
}

/** `--help` hides deprecated flags, so those of every other minor are tried as well. */
function flagsOfBinary(program: string, minor: number, others: Set<string>): Map<string, FlagType> {
  const binary = binaryOf(minor, program);
  const bytes = readFileSync(binary);
  const shown = shownFlags(program, minor);
  const flags = new Map<string, FlagType>();
  for (const name of others) {
    const type = shown.get(name) ?? (bytes.includes(name) ? probe(binary, name) : undefined);
    if (type) {
      flags.set(name, type);
    }
  }
  return flags;
}

function shownFlags(program: string, minor: number): Map<string, FlagType> {
  const lines = helpOf(minor, program).matchAll(/^(?: {2}-\w, | {6})--([\w-]+)(?: (\S+))?(.*)/gm);
  return new Map(
    [...lines].map(([, name, word = '', usage]) => {
      // A quoted word in the usage text takes the place of the type, as in --seccomp-default.
      const isQuote = !HELP_TYPES[word] && usage.includes(word);
      const type = isQuote ? probe(binaryOf(minor, program), name) : HELP_TYPES[word];
      return [name, type ?? 'other'];
    }),
  );
}

function probe(binary: string, name: string): FlagType | undefined {
  const output = outputOf(binary, [`--${name}=@`, '--version']);
  if (output.includes(`unknown flag: --${name}`)) {
    return undefined;
  }
  return PARSERS.find(([parser]) => parser.test(output))?.[1] ?? 'other';
}
