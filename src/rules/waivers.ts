import { Waiver } from '../core/finding';
import { ClusterModel } from './model';
import { Value } from './read';
import { Rule } from './rule';
import { didYouMean } from './suggest';

export interface LocatedWaiver extends Waiver {
  readonly at: Value;
}

const COMMENT = /(?:^|[ \t])#[ \t]*cdk8s-kubeadm:?[ \t]+waive\b[ \t]*([\w-]*)[: \t-]*(.*)/;

/** From `cluster.json`, and from comments: `# cdk8s-kubeadm waive RULE: REASON`. */
export function waiversOf(cluster: ClusterModel): LocatedWaiver[] {
  return cluster.once(waiversOf, () => [
    ...(cluster.recordDocument?.get('waivers').items ?? []).map((at) => ({
      rule: at.get('rule').string ?? '',
      reason: at.get('reason').string ?? '',
      at: at.get('rule'),
    })),
    ...cluster.files
      .filter(({ source }) => !source.documents && source.text.includes('waive'))
      .flatMap(({ source }) =>
        source.text.split('\n').flatMap((line, index) => {
          const [, rule, reason] = COMMENT.exec(line) ?? [];
          const at = Value.atLine(source.path, index + 1);
          return rule === undefined ? [] : [{ rule, reason: reason.trim(), at }];
        }),
      ),
  ]);
}

/** `knownIds` is a function, since this rule is itself among them. */
export function waiverRule(knownIds: () => string[]): Rule {
  return {
    id: 'invalid-waiver',
    severity: 'warning',
    breaks: 'A waiver names no known rule, or gives no reason, so it waives nothing.',
    fix: 'Give the id of a rule as its findings show it, and a reason.',
    check(cluster, report) {
      for (const { rule, reason, at } of waiversOf(cluster)) {
        if (!knownIds().includes(rule)) {
          report(at, `There is no rule "${rule}", so this waiver does nothing.`, {
            remedy: didYouMean(rule, knownIds()),
          });
        } else if (reason === '') {
          report(at, `The waiver of ${rule} gives no reason, so it does nothing.`, {
            remedy: `Write "# cdk8s-kubeadm waive ${rule}: why it does not apply".`,
          });
        }
      }
    },
  };
}
