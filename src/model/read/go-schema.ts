import {
  boolYaml11Tag,
  defineScalarTag,
  FAILSAFE_SCHEMA,
  mergeTag,
  NOT_RESOLVED,
  nullYaml11Tag,
  Schema,
} from 'js-yaml';

const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9]\d*)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;

function numberTag(name: string, read: (digits: string) => number): Schema['tags'][number] {
  return defineScalarTag(`tag:yaml.org,2002:${name}`, {
    implicit: true,
    implicitFirstChars: [...'+-.0123456789'],
    identify: () => false,
    resolve: (source) => {
      const value = read(source.replaceAll('_', ''));
      return Number.isFinite(value) ? value : NOT_RESOLVED;
    },
  });
}

function readInteger(text: string): number {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * Number(digits?.replace(/^0(?=\d)/, '0o'));
}

/** Go makes a text of the bytes, and cloud-init takes compressed files in this form. */
const BINARY_TAG = defineScalarTag('tag:yaml.org,2002:binary', {
  identify: () => false,
  resolve: (source) => Buffer.from(source, 'base64').toString('latin1'),
});

/** Scalars as Kubernetes reads them: `yes` and `0644` as in YAML 1.1, dates and `10:20` as text. */
export const GO_SCHEMA = FAILSAFE_SCHEMA.withTags(
  nullYaml11Tag,
  boolYaml11Tag,
  numberTag('int', readInteger),
  numberTag('float', (text) => (FLOAT.test(text) ? Number(text) : NaN)),
  BINARY_TAG,
  mergeTag,
);
