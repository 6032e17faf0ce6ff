import { Finding, Waiver } from '../core/finding';
import { derived } from '../model/cluster';
import { Value } from '../model/read/value';

interface LocatedWaiver extends Waiver {
  readonly at: Value;
}

const COMMENT =
  /(?:^|[ \t])#[ \t]*cdk8s-kubeadm:?[ \t]+waive\b[ \t]*([\w-]*)(?:@([^\s:]*))?[: \t-]*(.*)/;

/** From `cluster.json`, and from comments: `# cdk8s-kubeadm waive RULE[@FIELD]: REASON`. */
export const waiversOf = derived((cluster): LocatedWaiver[] => [
  ...(cluster.recordDocument?.get('waivers').items ?? []).map((at) => ({
    rule: at.get('rule').string ?? '',
    reason: at.get('reason').string ?? '',
    field: at.get('field').string,
    at: at.get('rule'),
  })),
  ...cluster.files
    .filter(({ source }) => !source.documents && !source.origin && source.text.includes('waive'))
    .flatMap(({ source }) =>
      source.text.split('\n').flatMap((line, index) => {
        const [, rule, field, reason] = COMMENT.exec(line) ?? [];
        const at = Value.atLine(source.path, index + 1);
        return rule === undefined ? [] : [{ rule, field, reason: reason.trim(), at }];
      }),
    ),
]);

export function waives({ rule, reason, field }: Waiver, finding: Finding): boolean {
  const coversField = field === undefined || dotted(finding.field).startsWith(dotted(field));
  return rule === finding.rule && reason !== '' && field !== '' && coversField;
}

/** A flag is `extraArgs.v` in v1beta3 and `extraArgs[v]` in v1beta4. One waiver holds for both. */
function dotted(field: string): string {
  return `${field.replaceAll('[', '.').replaceAll(']', '')}.`;
}
