import {
  DEFAULT_SCALAR_STYLE_RULES,
  DUMP_SCHEMA,
  jsToAst,
  present,
  PresenterOptions,
  SCALAR_STYLE,
  ScalarLayout,
} from 'js-yaml';
import { isData, isJson } from './data';
import { HOST_YAML_MARKER } from './marker';
import { memoize } from './memoize';

/** Text that Go's YAML parser would take for a number, although YAML itself does not. */
const GO_NUMBER = /^[-+]?_*(0_*[xXoObB][\da-fA-F_+-]*|[\d_]*\.?[\d_]*([eE]_*[-+]?[\d_]*)?)$/;
/** Text that Go's YAML parser reads back wrongly, or refuses, outside double quotes. */
const NEEDS_ESCAPES = /^\s*\t|[\u007f-\u009f\u2028\u2029\ufeff]/;

function quoteForGo(layout: ScalarLayout): void {
  const { tag, value } = layout.node;
  if (tag.endsWith('str') && (NEEDS_ESCAPES.test(value) || GO_NUMBER.test(value))) {
    layout.style = SCALAR_STYLE.DOUBLE_QUOTED;
  }
}

const STYLE: PresenterOptions = {
  schema: DUMP_SCHEMA,
  lineWidth: -1,
  quoteStyle: 'double',
  scalarStyleRules: [quoteForGo, ...Object.values(DEFAULT_SCALAR_STYLE_RULES)],
};

/** js-yaml's `dump`, less the merging of options, which takes as long as a small document does. */
export function dump(document: unknown): string {
  return present(jsToAst(document, DUMP_SCHEMA, { noRefs: true, skipInvalid: true }), STYLE);
}

/** js-yaml ends a document with `...` if its last value ends in blank lines. No field could follow that. */
export function withoutDocumentEnd(yaml: string): string {
  return yaml.endsWith('\n...\n') ? yaml.slice(0, -'...\n'.length) : yaml;
}

const dumpField = memoize(
  ([key, value]: [string, unknown]) => dump({ [key]: value }),
  (field) => JSON.stringify(field),
);

/** Documents of one kind differ in few of their fields, so the others are written only once. */
function dumpByField(document: unknown): string {
  const fields = isData(document) && isJson(document) ? Object.entries(document) : [];
  const texts = fields.filter(([, value]) => value !== undefined).map(dumpField);
  return texts.length > 0
    ? texts.slice(0, -1).map(withoutDocumentEnd).join('') + texts.at(-1)
    : dump(document);
}

/** YAML that Go, Python and JavaScript all read back as the same documents. */
export function toYaml(...documents: unknown[]): string {
  return documents.map(dumpByField).join('---\n');
}

/**
 * YAML for a host. No `---` may follow the marker: kubeadm refuses a document that holds only a comment.
 */
export function toHostYaml(...documents: unknown[]): string {
  return `${HOST_YAML_MARKER}\n${toYaml(...documents)}`;
}
