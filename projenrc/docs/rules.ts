import { markdownCode, markdownTable } from '../../src/core/markdown';
import { RULES, TOPICS } from '../../src/rules/catalog';
import { prose } from './prose';

export function ruleParts(): Record<string, string> {
  const topics = TOPICS.map(({ title, rules }) => {
    const rows = rules.map(({ id, severity, breaks, fix }) => [
      markdownCode(id),
      severity,
      prose(breaks),
      prose(fix),
    ]);
    return `## ${title}\n\n${markdownTable(['Rule', 'Severity', 'What breaks', 'Fix'], rows)}`;
  });
  return { count: String(RULES.length), topics: topics.join('\n\n') };
}
