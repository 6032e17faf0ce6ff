import { didYouMean } from '../../core/suggest';
import { Rule } from '../rule';
import { waiversOf } from '../waivers';

/** `knownIds` is a function, since this rule is itself among them. */
export function waiverRule(knownIds: () => string[]): Rule {
  return {
    id: 'invalid-waiver',
    severity: 'warning',
    breaks: 'A waiver has an unknown rule id, an empty field or no reason, so it has no effect.',
    fix: 'Give the id of a rule as its findings show it, and a reason.',
    check(cluster, report) {
      for (const { rule, reason, field, at } of waiversOf(cluster)) {
        if (!knownIds().includes(rule)) {
          report(at, `There is no rule "${rule}", so this waiver does nothing.`, {
            remedy: didYouMean(rule, knownIds()),
          });
        } else if (field === '') {
          report(at, `The waiver of ${rule} names an empty field, so it does nothing.`, {
            remedy: 'Name the field that the finding shows, or leave it out to waive every field.',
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
