import { checkClusters } from '../../../src/rules';
import { sourcesOf } from '../../support/trial';
import { Verdict } from './host';
import { failsLater } from './later-failures';
import { Mutation } from './mutations';
import { names } from './naming';

/** Refusals that follow from this machine, and that no reader of the files could foresee. */
const BY_THE_MACHINE =
  /cgroup .* has some missing paths|cgroup ?v[12]\b.*(not|only|must)|(not|only|must).* cgroup ?v[12]\b|swap on is not|permission denied|network is unreachable|lookup \S+ on|not a subset of online|failed to parse reserved-cpus/;
/** A kubelet sees the whole host, while a pod sees only what the files say. */
const MISSING_ON_THE_HOST = /no such file or directory|did not exist/;

export const OUTCOMES = [
  'accepted',
  'fails later',
  'false error',
  'caught',
  'missed',
  'machine',
] as const;

export interface Comparison {
  readonly mutation: Mutation;
  readonly outcome: (typeof OUTCOMES)[number];
  /** The change, with what the program or the rules said about it. */
  readonly account: string;
}

export function compare(mutation: Mutation, { accepted, output }: Verdict): Comparison {
  const { trial, description, settings } = mutation;
  const errors = checkClusters([sourcesOf(trial)]).filter(({ severity }) => severity === 'error');
  const result = (outcome: Comparison['outcome'], said = ''): Comparison => ({
    mutation,
    outcome,
    account: `${trial.program} ${trial.version} ${description}: ${said}`,
  });
  const said = errors.map(({ rule, message }) => `${rule}: ${message}`).join(' ');
  if (accepted) {
    const isLater = errors.every((error) => failsLater(error, trial.program, settings));
    return result(errors.length === 0 ? 'accepted' : isLater ? 'fails later' : 'false error', said);
  }
  const reason = reasonIn(output);
  const isOnHost = trial.program === 'kubelet' && MISSING_ON_THE_HOST.test(reason);
  if (isOnHost || BY_THE_MACHINE.test(reason)) {
    return result('machine', reason.slice(0, 300));
  }
  const isNamed = errors.some((error) => settings.some((one) => names(error, one)));
  return result(isNamed ? 'caught' : 'missed', `${reason.slice(0, 300)} ${said}`);
}

function reasonIn(output: string): string {
  const lines = output
    .trim()
    .split('\n')
    .filter((line) => !line.includes('stack trace'));
  const fatal =
    /^(panic|[Ee]rror|F\d{4} |invalid )|command failed|Failed to listen|"level":"(fatal|panic)"/;
  return lines.find((line) => fatal.test(line)) ?? lines.at(-1) ?? '';
}

export function accountsOf(comparisons: Comparison[], outcome: Comparison['outcome']): string[] {
  return comparisons.filter((one) => one.outcome === outcome).map(({ account }) => account);
}
