// How a run stops before its first write.
import { unique } from '../../core/collections';
import { InputError, Refusal } from '../../core/errors';
import { Standing } from '../remote/standing';
import { Found, Survey } from '../remote/survey';

export const NOTHING_CHANGED = 'No host has changed.';

/** A pool's machines come and go, so one of those that is not ours is only left out. */
export function requireOurs(found: Survey): Survey {
  const problems = (standing: Standing): string[] =>
    found.machines.flatMap((each) =>
      each.standing === standing && !each.host.machine ? (each.problem ?? []) : [],
    );
  if (problems('refused').length > 0) {
    throw new InputError([...problems('refused'), NOTHING_CHANGED].join('\n'));
  }
  refuseFor(problems('stranger'));
  return found;
}

export function refuseFor(problems: readonly string[]): void {
  if (problems.length > 0) {
    throw new Refusal([...unique(problems), NOTHING_CHANGED].join('\n'));
  }
}

export function requireAnswers(machines: readonly Found[], why: string): void {
  const silent = machines.filter(({ standing }) => standing === 'unreachable');
  if (silent.length > 0) {
    throw new InputError(
      [...silent.map(({ problem }) => problem), `${why} ${NOTHING_CHANGED}`].join('\n'),
    );
  }
}
