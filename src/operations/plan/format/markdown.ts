import { markdownBlock, markdownCode, markdownText } from '../../../core/markdown';
import { visible } from '../../../core/text';
import { count } from '../../../core/wording';
import { Change, ClusterPlan, PrintedStep, printedSteps } from '../cluster-plan';
import { factsOf, headingOf, howToRun, onHosts, scriptOf, syncText, verdict } from './wording';

/** In bytes. A comment on GitHub holds 65,536 characters, and a bot may add a few of its own. */
export const MARKDOWN_LIMIT = 60_000;
/** What each cluster may use at least, so that a large fleet shows some clusters in a useful way. */
const LEAST_SHARE = 8_000;
/** For headings, and for the lines that say what was left out. */
const RESERVE = 1_500;
const LONGEST_VALUE = 200;
const LONGEST_SENTENCE = 1_000;
const MOST_LINES = 20;
const IN_FULL = 'Run the plan with `--format text` for all.';

interface Section {
  readonly title: string;
  readonly items: string[];
  readonly noun: string;
  readonly lead?: string;
}

/** One comment for a pull request. What does not fit is counted, and refusals come first. */
export function asMarkdown(plans: readonly ClusterPlan[]): string {
  const changed = plans
    .filter(({ status }) => status !== 'unchanged')
    .sort((a, b) => Math.sign(b.refusals.length) - Math.sign(a.refusals.length));
  const whole = changed.map((plan) => clusterMarkdown(plan, Infinity));
  const parts = ['## Cluster plan', `**${verdict(plans)}**`];
  let room = MARKDOWN_LIMIT - RESERVE;
  const fitsWhole = sizeOf(whole) <= room;
  for (const [index, plan] of changed.entries()) {
    const left = changed.length - index;
    const share = Math.max(room / left, LEAST_SHARE);
    const part =
      fitsWhole || sizeOf([whole[index]]) <= share ? whole[index] : clusterMarkdown(plan, share);
    room -= sizeOf([part]);
    if (room < 0) {
      const refused = changed.slice(index).filter(({ refusals }) => refusals.length > 0).length;
      parts.push(
        `${count(left, 'more cluster')} did not fit, ${refused} of them refused. ${IN_FULL}`,
      );
      break;
    }
    parts.push(part);
  }
  return `${parts.join('\n\n')}\n`;
}

function clusterMarkdown(plan: ClusterPlan, budget: number): string {
  const sections: Section[] = [
    {
      title: 'Refused',
      noun: 'refusal',
      items: plan.refusals.map(
        (r) => `- ${prose(r.reason)}\n  **Safe route:** ${prose(r.safeRoute)}`,
      ),
    },
    { title: 'What changes', noun: 'change', items: plan.changes.map(changeItem) },
    {
      title: 'Argo CD, by itself',
      noun: 'object',
      items: plan.argoCd.map((sync) => `- ${code(sync.object)}: ${syncText(sync)}`),
    },
    {
      title: 'Not understood',
      noun: 'difference',
      items: plan.notUnderstood.map(
        (u) => `- ${code(u.subject)}${prose(onHosts(u.hosts))}: ${prose(u.reason)}`,
      ),
    },
    { title: 'Notes', noun: 'note', items: plan.notes.map((note) => `- ${prose(note)}`) },
    { title: 'Steps', noun: 'step', lead: howToRun(plan), items: printedSteps(plan).map(stepItem) },
  ].filter(({ items }) => items.length > 0);

  // The short sections go first, and leave what they do not need to the long ones.
  const shown = new Map<Section, string[]>();
  let room = budget - RESERVE;
  [...sections]
    .sort((a, b) => sizeOf(a.items) - sizeOf(b.items))
    .forEach((section, index) => {
      const items = firstThatFit(section.items, room / (sections.length - index));
      shown.set(section, items);
      room -= sizeOf(items);
    });
  const blocks = sections.flatMap((section) => {
    const { title, items, noun, lead } = section;
    const fitting = shown.get(section) ?? [];
    const missing = items.length - fitting.length;
    return [
      `#### ${title}`,
      lead,
      fitting.join(lead ? '\n\n' : '\n'),
      missing > 0 && `**${count(missing, `more ${noun}`)} did not fit.** ${IN_FULL}`,
    ];
  });
  return [`### ${prose(headingOf(plan))}`, ...blocks].filter(Boolean).join('\n\n');
}

function changeItem({ subject, hosts, field, kind, before, after, lines = [] }: Change): string {
  const values = [before ?? [], after ?? []].flat().map(code).join(' → ');
  const what = field === undefined ? kind : `${code(field)} ${kind}${values && `: ${values}`}`;
  const more =
    lines.length > MOST_LINES ? [`… and ${count(lines.length - MOST_LINES, 'more line')}`] : [];
  const diff = [...lines.slice(0, MOST_LINES).map((line) => cut(line, LONGEST_VALUE)), ...more];
  const block =
    lines.length > 0 ? `\n${markdownBlock('diff', diff.join('\n')).replace(/^/gm, '  ')}` : '';
  return `- ${code(subject)}${prose(onHosts(hosts))}: ${what}${block}`;
}

function stepItem(step: PrintedStep, index: number): string {
  const title = `**${index + 1}. ${step.host === null ? '' : `${code(step.host)}: `}${prose(step.action)}**`;
  const script = markdownBlock(
    'sh',
    scriptOf(step, index + 1)
      .split('\n')
      .map(visible)
      .join('\n'),
  );
  const facts = factsOf(step).map(prose).join(' ');
  return `${title}\n\n${facts}\n\n<details><summary>Commands</summary>\n\n${script}\n\n</details>`;
}

/** Steps are in order, so none may follow one that was left out. */
function firstThatFit(items: readonly string[], room: number): string[] {
  let used = 0;
  const end = items.findIndex((item) => (used += sizeOf([item])) > room);
  return items.slice(0, end === -1 ? undefined : end);
}

function sizeOf(parts: readonly string[]): number {
  return parts.reduce((sum, part) => sum + Buffer.byteLength(part) + 2, 0);
}

function cut(text: string, length: number): string {
  const start = [...visible(text.slice(0, 2 * length + 2))];
  return start.length > length ? `${start.slice(0, length).join('')}…` : start.join('');
}

function code(text: string): string {
  return markdownCode(cut(text, LONGEST_VALUE) || ' ');
}

function prose(text: string): string {
  return markdownText(cut(text, LONGEST_SENTENCE));
}
