import { KNOWN_MINORS } from '../../src/upstream/minors';
import { GateState, TableData } from '../../src/upstream/table-data';
import { Listing, tabulate } from './history';
import {
  BINARY_MINORS,
  binaryOf,
  helpOf,
  outputOf,
  readData,
  recorded,
  RecordedGates,
} from './sources';

type Gates = Map<string, GateState>;

/** Arguments with which each program stops soon after it has set its gates. */
const STOP_EARLY: Record<string, string[]> = {
  'kube-apiserver': ['--version'],
  'kube-controller-manager': ['--version'],
  'kube-scheduler': ['--version'],
  kubelet: ['--config=/nonexistent'],
  'kube-proxy': ['--write-config-to=/dev/null'],
};

export const PROGRAMS = Object.keys(STOP_EARLY);

const read = new Map<number, Map<string, Gates>>();

export function gateTable(program: string): TableData<GateState> {
  return tabulate(KNOWN_MINORS, (minor) => {
    if (!BINARY_MINORS.includes(minor)) {
      return recordedListing(minor);
    }
    read.set(minor, read.get(minor) ?? gatesOfBinaries(minor));
    return { complete: true, entries: read.get(minor)!.get(program)! };
  });
}

/** kubeadm hides none of its own gates, and enforces no lock. */
export function kubeadmGateTable(): TableData<GateState> {
  const listed = readData<Record<string, RecordedGates>>('kubeadm-gates.json');
  return tabulate(KNOWN_MINORS, (minor) =>
    BINARY_MINORS.includes(minor)
      ? { complete: true, entries: shownGates('kubeadm', minor) }
      : gateListing(listed[`1.${minor}`]),
  );
}

export function gateListing({ status, values }: RecordedGates): Listing<GateState> {
  const states = Object.entries(values).map(
    ([name, gate]) => [name, stateOf(gate.default, gate.locked)] as const,
  );
  return { complete: status === 'complete', entries: new Map(states) };
}

/** A partial list keeps the previous minor's gates, except those known to be gone. */
function recordedListing(minor: number): Listing<GateState> {
  const listed = recorded(minor).featureGates;
  const { complete, entries } = gateListing(listed);
  const inherited: Iterable<[string, GateState]> = complete
    ? [
        ['AllAlpha', 'off'],
        ['AllBeta', 'off'],
      ]
    : recordedListing(minor - 1).entries;
  const kept = [...inherited].filter(([name]) => !listed.removed?.includes(name));
  return { complete, entries: new Map([...kept, ...entries]) };
}

/**
 * `--help` hides stable and deprecated gates. Their names come from upstream's source, and the
 * binaries are asked which of them they have and which are locked.
 */
function gatesOfBinaries(minor: number): Map<string, Gates> {
  const source = recordedListing(minor).entries;
  const byProgram = new Map<string, Gates>();
  for (const program of PROGRAMS) {
    const gates = new Map([...source, ...shownGates(program, minor)]);
    const settings = new Map([...gates].map(([name, state]) => [name, isOn(state)]));
    for (const [name, refusal] of refusals(program, minor, settings)) {
      if (refusal === 'unknown') {
        gates.delete(name);
      }
    }
    byProgram.set(program, gates);
  }

  // The programs share their locks, and older ones report only one refusal in each run.
  const witness = 'kube-controller-manager';
  const flipped = new Map([...byProgram.get(witness)!].map(([name, is]) => [name, !isOn(is)]));
  const locks = refusals(witness, minor, flipped);
  const all = [...byProgram.values()];
  const ofLaterPatches = [...source].filter(([name]) => !all.some((gates) => gates.has(name)));
  for (const gates of all) {
    for (const [name, state] of gates) {
      if (flipped.has(name)) {
        gates.set(name, stateOf(isOn(state), locks.get(name) === 'locked'));
      }
    }
    ofLaterPatches.forEach(([name, state]) => gates.set(name, state));
  }
  return byProgram;
}

/** Offers the settings again and again, without those refused so far, until none is. */
function refusals(
  program: string,
  minor: number,
  settings: Map<string, boolean>,
): Map<string, 'unknown' | 'locked'> {
  const refused = new Map<string, 'unknown' | 'locked'>();
  for (let before = -1; refused.size > before;) {
    before = refused.size;
    const offered = [...settings].filter(([name]) => !refused.has(name));
    const flag = `--feature-gates=${offered.map(([name, on]) => `${name}=${on}`).join(',')}`;
    const output = outputOf(binaryOf(minor, program), [flag, ...STOP_EARLY[program]]);
    const complaint = /unrecognized feature gate: (\w+)|gate (\w+) to \w+, feature is locked/g;
    for (const [, unknown, locked] of output.matchAll(complaint)) {
      refused.set(unknown ?? locked, unknown ? 'unknown' : 'locked');
    }
  }
  return refused;
}

function shownGates(program: string, minor: number): Gates {
  const lines = helpOf(minor, program).matchAll(/(\w+)=true\|false \(.*default=(\w+)\)/g);
  return new Map([...lines].map(([, name, value]) => [name, stateOf(value === 'true', false)]));
}

function stateOf(on: boolean, locked: boolean): GateState {
  return `${locked ? 'locked ' : ''}${on ? 'on' : 'off'}` as GateState;
}

function isOn(state: GateState): boolean {
  return state.endsWith('on');
}
