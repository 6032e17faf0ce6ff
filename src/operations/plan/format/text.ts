import { visible } from '../../../core/text';
import { Change, ClusterPlan, PrintedStep, printedSteps } from '../cluster-plan';
import { factsOf, headingOf, howToRun, onHosts, scriptOf, syncText, verdict } from './wording';

const SIGNS = { added: '+', removed: '-', changed: '~' };

export function asText(plans: readonly ClusterPlan[]): string {
  const lines = plans.filter(({ status }) => status !== 'unchanged').flatMap(clusterLines);
  return `${[...lines, verdict(plans)].map(visible).join('\n')}\n`;
}

function clusterLines(plan: ClusterPlan): string[] {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => line && `  ${line}`), ''] : [];
  const steps = printedSteps(plan).flatMap(stepLines);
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
    ...section('Steps', steps.length > 0 ? [howToRun(plan), ...steps] : []),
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
  const body = [...factsOf(step), ...scriptOf(step).split('\n')];
  const title = `${index + 1}. ${step.host === null ? '' : `${step.host}: `}${step.action}`;
  return ['', title, ...body.map((line) => `   ${line}`)];
}
