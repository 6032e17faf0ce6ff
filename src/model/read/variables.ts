// Template variables. The reader marks them, so that the rules take their values as unknown.
import { isData } from '../../core/data';

/**
 * Stands for a value that a tool fills in. At the end of a text, it marks a variable: being text
 * itself, the mark survives patches and merges.
 */
export const UNKNOWN = '\0unknown';

/** `${name}`, `{{ name }}`, `$NAME`, `{NAME}`, `<name>`, `__NAME__`, `@@name@@` or `CHANGEME`. */
const VARIABLE = new RegExp(
  [
    /\$\{\w[^{}]*\}/,
    /\{\{[^{}]*\}\}/,
    /(^|[:/=,])(\$[A-Z][A-Z\d_]*|\{[A-Z][A-Z\d_]*\}|<[A-Za-z][\w .-]*>)($|[:/,])/,
    /__[A-Z][A-Z\d]*(_[A-Z\d]+)*__/,
    /@@\w+@@/,
    /^(CHANGE|REPLACE)[-_]?ME$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Tells, without parsing, whether a file may have one. */
export function mayHaveVariables(text: string): boolean {
  return /\$[{A-Z]|\{[{A-Z]|<(?!secret:)[A-Za-z]|__[A-Z]|@@|(CHANGE|REPLACE)[-_]?ME/.test(text);
}

/** Whether text that does not parse may do so once it is rendered. */
export function hasTemplateSyntax(text: string): boolean {
  return /\$\{|\{\{|\{%|%\{|<%|__VARIABLE__/.test(text);
}

/** clusterctl or cloud-init fills in the variables of such a file before anything reads it. */
export function isTemplateByDesign(text: string): boolean {
  return /^\ufeff?## *template: *jinja/i.test(text) || text.includes('cluster.x-k8s.io/');
}

/** A copy in which each text with a variable ends in `UNKNOWN`. */
export function markVariables(raw: unknown): unknown {
  if (Array.isArray(raw)) {
    return raw.map(markVariables);
  }
  if (!isData(raw)) {
    return typeof raw === 'string' && VARIABLE.test(raw) ? raw + UNKNOWN : raw;
  }
  const entries = Object.entries(raw);
  // Without quotes, YAML reads {NAME} as a mapping.
  if (entries.length === 1 && entries[0][1] === null && /^[A-Z][A-Z\d_]*$/.test(entries[0][0])) {
    return `{${entries[0][0]}}${UNKNOWN}`;
  }
  return Object.fromEntries(
    entries.map(([key, value]) => [key, key === 'description' ? value : markVariables(value)]),
  );
}

/** The text with each variable in a spelling that is valid anywhere in YAML, on the same lines. */
export function withPlainVariables(text: string): string {
  return text.replace(/\{\{[^{}\n]*\}\}|\$\{\w[^{}\n]*\}/g, '__VARIABLE__');
}
