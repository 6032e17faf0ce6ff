import { Waiver } from '../core/finding';
import { derived } from '../model/cluster';
import { Value } from '../model/read/value';

export interface LocatedWaiver extends Waiver {
  readonly at: Value;
}

const COMMENT = /(?:^|[ \t])#[ \t]*cdk8s-kubeadm:?[ \t]+waive\b[ \t]*([\w-]*)[: \t-]*(.*)/;

/** From `cluster.json`, and from comments: `# cdk8s-kubeadm waive RULE: REASON`. */
export const waiversOf = derived((cluster): LocatedWaiver[] => [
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
