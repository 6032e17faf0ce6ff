import { ClusterPlan, printedSteps } from '../cluster-plan';

/** One list of each kind for the whole fleet. Every entry names its cluster. */
export function asJson(plans: readonly ClusterPlan[]): string {
  const all = <T extends object>(pick: (plan: ClusterPlan) => T[]): object[] =>
    plans.flatMap((plan) => {
      const cluster = plan.status === 'outside' ? null : plan.name;
      return pick(plan).map((entry) => ({ cluster, ...entry }));
    });
  const document = {
    steps: all(printedSteps),
    refusals: all(({ refusals }) => refusals),
    changes: all(({ changes }) => changes),
    argoCd: all(({ argoCd }) => argoCd),
    notUnderstood: all(({ notUnderstood }) => notUnderstood),
    notes: all(({ notes }) => notes.map((text) => ({ text }))),
    clusters: plans.flatMap(({ name, status }) => (status === 'outside' ? [] : { name, status })),
  };
  return `${JSON.stringify(document, undefined, 2)}\n`;
}
