import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { markdownTable } from '../src/core/markdown';
import { RULES, TOPICS } from '../src/rules/catalog';

export const RULE_REFERENCE = join(__dirname, '../docs/reference/rules.md');

/** Keeps Markdown from reading the text outside code spans as HTML or emphasis. */
function cell(text: string): string {
  return text.replace(/`[^`]*`|[<*]/g, (match) => (match.length > 1 ? match : `\\${match}`));
}

export function ruleReference(): string {
  const sections = TOPICS.map(({ title, rules }) => {
    const rows = rules.map((rule) => [
      `\`${rule.id}\``,
      rule.severity,
      cell(rule.breaks),
      cell(rule.fix),
    ]);
    return `## ${title}\n\n${markdownTable(['Rule', 'Severity', 'What breaks', 'Fix'], rows)}\n`;
  });
  return [
    '<!-- Generated from src/rules by `npm run docs:rules`. -->\n',
    '# Rules\n',
    `These ${RULES.length} rules run at every synthesis and in [\`cdk8s-kubeadm check\`](../guides/check.md), which also says how to`,
    'waive one. The severity is the worst that a rule reports: a case that may still work is a warning.\n',
    ...sections,
  ].join('\n');
}

if (require.main === module) {
  writeFileSync(RULE_REFERENCE, ruleReference());
}
