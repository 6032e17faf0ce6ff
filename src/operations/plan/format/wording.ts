import { count, listed } from '../../../core/wording';
import { indented } from '../actions/ssh';
import { ClusterPlan, PrintedStep, Sync } from '../cluster-plan';

export function howToRun({ applyFirst }: ClusterPlan): string {
  const how =
    'in order: in Bash, in the folder where you ran the plan. After one has failed, the later ones refuse to run in that shell.';
  return applyFirst
    ? `Run these ${how} Merge once they are done, or when one waits for Argo CD's sync.`
    : `Merge, let any Argo CD sync, and run these ${how}`;
}

const SYNCS: Record<Sync['action'], string> = {
  create: 'creates it',
  update: 'updates it',
  prune: 'deletes it, if pruning is on',
  keep: 'leaves it, since it is guarded against pruning',
};

/** One line about the whole plan. */
export function verdict(plans: readonly ClusterPlan[]): string {
  if (plans.every(({ status }) => status === 'unchanged')) {
    return 'No changes.';
  }
  const total = (pick: (plan: ClusterPlan) => unknown[]): number =>
    plans.reduce((sum, plan) => sum + pick(plan).length, 0);
  const [refusals, steps] = [total((plan) => plan.refusals), total((plan) => plan.steps)];
  const unknown = total((plan) => plan.notUnderstood);
  const clusters = plans.filter(({ status }) => status !== 'outside');
  const differing = clusters.filter(({ status }) => status !== 'unchanged').length;
  return [
    refusals > 0 && `Refused: ${count(refusals, 'change')} would be unsafe.`,
    clusters.length > 1 && `Changes in ${differing} of ${clusters.length} clusters.`,
    (refusals === 0 || steps > 0) && `${steps === 0 ? 'No steps' : count(steps, 'step')} to run.`,
    unknown > 0 && `${count(unknown, 'difference')} not understood.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function headingOf({ name, status, refusals }: ClusterPlan): string {
  return status === 'outside' ? name : `${name}: ${refusals.length > 0 ? 'refused' : status}`;
}

export function onHosts(hosts: readonly string[] | undefined): string {
  return hosts ? ` (${listed(hosts)})` : '';
}

export function syncText({ action, rollsPods }: Sync): string {
  return `${SYNCS[action]}${rollsPods ? ', and its pods roll' : ''}`;
}

/** The subshell stops at the first failure. The operator's shell remembers it, for the steps pasted after. */
export function scriptOf({ commands }: PrintedStep, number: number = 1): string {
  const gate = `((${number} <= \${failed_step:-${number}})) || { echo "Step $failed_step failed." >&2; exit 1; }`;
  const recordFailure = `failed_step=$((\${failed_step:-${number}} < ${number} ? failed_step : ${number}))`;
  const lines = number === 1 ? commands : [gate, ...commands];
  return `( set -euo pipefail\n${indented(lines)}\n); if (($?)); then ${recordFailure}; false; elif [[ \${failed_step-} == ${number} ]]; then unset failed_step; fi`;
}

export function factsOf({ restarts, waitsFor, wayBack }: PrintedStep): string[] {
  return [
    `Restarts: ${restarts.join(', ') || 'nothing'}.`,
    ...(waitsFor ? [`Waits for: ${waitsFor}.`] : []),
    `Rollback: ${wayBack}`,
  ];
}
