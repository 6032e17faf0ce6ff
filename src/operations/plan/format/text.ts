import { visible } from '../../../core/text';
import { Change, ClusterPlan, PrintedStep, printedSteps } from '../cluster-plan';
import { factsOf, headingOf, howToRun, onHosts, scriptOf, syncText, verdict } from './wording';

const SIGNS = { added: '+', removed: '-', changed: '~' };

export function asText(plans: readonly ClusterPlan[]): string {
  const lines = plans.filter(({ status }) => status !== 'unchanged').flatMap(clusterLines);
  return `${[...lines, verdict(plans)].map(visible).join('\n')}\n`;
}

function clusterLines(plan: ClusterPlan): string[] {
  const steps = printedSteps(plan).flatMap(stepLines);
  return [
    ...reviewLines(plan),
    ...section('Steps', steps.length > 0 ? [howToRun(plan), ...steps] : []),
  ];
}

export function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [title, ...lines.map((line) => line && `  ${line}`), ''] : [];
}

export function titleOfStep(index: number, host: string | null, title: string): string {
  return `${index + 1}. ${host === null ? '' : `${host}: `}${title}`;
}

/** All but the steps. */
export function reviewLines(plan: ClusterPlan): string[] {
  return [
    `== ${headingOf(plan)} ==`,
    '',
    ...section(
      'Refused',
      plan.refusals.flatMap((r) => [`- ${r.reason}`, `  Safe route: ${r.safeRoute}`]),
    ),
    ...section('What changes', changeLines(plan.changes)),
    ...section(
      'Argo CD, by itself',
      plan.argoCd.map((sync) => `${sync.object}: ${syncText(sync)}`),
    ),
    ...section(
      'Not understood',
      plan.notUnderstood.map(
        ({ subject, hosts, reason }) => `${subject}${onHosts(hosts)}: ${reason}`,
      ),
    ),
    ...section(
      'Notes',
      plan.notes.map((note) => `- ${note}`),
    ),
  ];
}

function changeLines(changes: readonly Change[]): string[] {
  let above = '';
  return changes.flatMap(({ subject, hosts, field, kind, before, after, lines = [] }) => {
    const title = subject + onHosts(hosts);
    const heading = title === above ? [] : [title];
    const values = [before ?? [], after ?? []].flat().join(' -> ');
    const detail = lines.map((line) => `      ${line}`);
    above = field === undefined ? '' : title;
    return field === undefined
      ? [`${title}: ${kind}`, ...detail]
      : [...heading, `  ${SIGNS[kind]} ${field}${values && `: ${values}`}`, ...detail];
  });
}

function stepLines(step: PrintedStep, index: number): string[] {
  // The prose is in comments, so that all steps can be pasted at once.
  const facts = factsOf(step).map((fact) => `# ${fact}`);
  const body = [...facts, ...scriptOf(step, index + 1).split('\n')];
  return ['', `# ${titleOfStep(index, step.host, step.action)}`, ...body];
}
