import { groupBy, unique } from '../../core/collections';
import { Finding } from '../../core/finding';
import { checkClusters } from '../../rules';
import { Context } from './documents';

/** Notes what the rules find in the app's output, once per rule, at its place in the input. */
export function noteFindings(findings: Finding[], isCluster: boolean, context: Context): void {
  const inInput = findings.length === 0 ? [] : checkClusters([context.input.group]);
  for (const [rule, own] of groupBy(findings, (finding) => finding.rule)) {
    // The output's wording, since that has no secret to quote.
    const { severity, message, remedy } = own.find((each) => each.severity === 'error') ?? own[0];
    const original = inInput.find((each) => each.rule === rule && each.severity === severity);
    const where = original ? `${original.file}:${original.line}: ` : '';
    const more = own.length > 1 ? ` (and ${own.length - 1} more)` : '';
    const [field, ...otherFields] = unique(own.map((finding) => finding.field));
    const only = field && otherFields.length === 0 ? `'${field}'` : undefined;
    const waiver = isCluster
      ? `waivers: [{ rule: '${rule}', reason: '...'${only ? `, field: ${only}` : ''} }]`
      : `ClusterOutput.of(chart).waive('${rule}', '...'${only ? `, ${only}` : ''})`;
    const howToWaive = ` The app does not synthesize until you do, or keep this as it is with ${waiver}.`;
    const text = `${where}${rule}: ${message}${more} ${remedy}`;
    context.notes.add(severity, severity === 'error' ? text + howToWaive : text);
  }
}
