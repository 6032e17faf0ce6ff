import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { groupBy } from '../../core/collections';
import { Finding, Unchecked } from '../../core/finding';
import { count } from '../../core/wording';
import { RULES } from '../../rules/catalog';
import { CheckResult, WaivedFinding } from '../../rules/engine';
import { Redactor } from './redactor';

export interface Outcome extends CheckResult {
  readonly checked: { readonly clusters: number; readonly files: number };
}

export function toJson(outcome: Outcome): string {
  return `${JSON.stringify(outcome, undefined, 2)}\n`;
}

export function toText(
  { findings, waived, unchecked, checked }: Outcome,
  redactor: Redactor,
): string {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const totals = [
    count(errors, 'error'),
    count(findings.length - errors, 'warning'),
    ...(waived.length > 0 ? [`${waived.length} waived`] : []),
  ];
  const lines = [
    ...findings.flatMap((finding) => [...describe(finding, redactor), '']),
    ...notes(unchecked),
    `${totals.join(', ')} in ${count(checked.files, 'file')} of ${count(checked.clusters, 'cluster')}.`,
  ];
  // A file's own text must not steer the terminal, or pass for a line of ours.
  return lines.map((line) => `${line.replace(/(?!\t)\p{Cc}/gu, '\ufffd')}\n`).join('');
}

function describe(finding: Finding, redactor: Redactor): string[] {
  const { file, line, severity, message, rule, field, remedy } = finding;
  const source = redactor.line(finding);
  const gutter = ' '.repeat(`${line}`.length + 2);
  const indent = /^\s*/.exec(source ?? '')?.[0] ?? '';
  const excerpt =
    source === undefined
      ? []
      : [
          `  ${line} | ${source}`,
          `${gutter} | ${indent}${'^'.repeat(source.length - indent.length)} ${field}`.trimEnd(),
        ];
  return [
    `${file}:${line}: ${severity}: ${message} [${rule}]`,
    ...excerpt,
    `${gutter} = ${remedy}`,
  ];
}

/** One line for each reason, however many files it holds for. */
function notes(unchecked: readonly Unchecked[]): string[] {
  return [...groupBy(unchecked, ({ message }) => message)].map(([message, [{ file }, ...more]]) => {
    const others = more.length > 0 ? ` and ${more.length} more` : '';
    return `${file}${others}: not checked: ${message}`;
  });
}

/** SARIF 2.1.0, as code scanning takes it. A waived finding is a suppressed result. */
export function toSarif({ findings, waived, unchecked }: Outcome): string {
  const all: (Finding | WaivedFinding)[] = [...findings, ...waived];
  const ids = new Set(all.map(({ rule }) => rule));
  const rules = RULES.filter(({ id }) => ids.has(id));
  const artifactLocation = (file: string): object => ({
    uri: isAbsolute(file)
      ? pathToFileURL(file).href
      : file.split('/').map(encodeURIComponent).join('/'),
  });
  const run = {
    tool: {
      driver: {
        name: 'cdk8s-kubeadm',
        rules: rules.map(({ id, severity, breaks, fix }) => ({
          id,
          shortDescription: { text: breaks },
          help: { text: fix },
          defaultConfiguration: { level: severity },
        })),
      },
    },
    results: all.map((finding) => ({
      ruleId: finding.rule,
      ruleIndex: rules.findIndex(({ id }) => id === finding.rule),
      level: finding.severity,
      message: { text: `${finding.message} ${finding.remedy}` },
      locations: [
        {
          physicalLocation: {
            artifactLocation: artifactLocation(finding.file),
            region: { startLine: finding.line },
          },
          logicalLocations: finding.field ? [{ fullyQualifiedName: finding.field }] : undefined,
        },
      ],
      suppressions:
        'reason' in finding ? [{ kind: 'external', justification: finding.reason }] : undefined,
    })),
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: unchecked.map(({ file, message }) => ({
          level: 'note',
          message: { text: message },
          locations: [{ physicalLocation: { artifactLocation: artifactLocation(file) } }],
        })),
      },
    ],
  };
  const log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [run],
  };
  return `${JSON.stringify(log, undefined, 2)}\n`;
}
