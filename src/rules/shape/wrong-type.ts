import { Value } from '../../model/read/value';
import { describeType } from '../../model/schema-violations';
import { FieldType } from '../../upstream/schema';
import { Rule } from '../rule';
import { schemaViolations } from './schemas';

function typeRemedy(at: Value, type: FieldType): string | undefined {
  if (/[eE]xtraArgs$/.test(String(at.key))) {
    return describeType(type) === 'a list'
      ? 'v1beta4 takes a list of "- name: FLAG" with "value: TEXT". `kubeadm config migrate` converts a file.'
      : 'Before v1beta4, arguments are a mapping of "FLAG: TEXT".';
  }
  if (typeof at.raw === 'object') {
    return undefined;
  }
  if (typeof type !== 'string') {
    return 'list' in type ? 'Put "- " before each item, on a line of its own.' : undefined;
  }
  if (type === 'string') {
    return 'Put the value in quotes.';
  }
  const looksRight = type === 'bool' ? /^(true|false)$/i : /^-?[\d.]+$/;
  const isQuoted = /int|bool|float/.test(type) && looksRight.test(at.string ?? '');
  return isQuoted ? 'Remove the quotes.' : undefined;
}

function describeValue({ raw }: Value): string {
  if (typeof raw === 'object') {
    return Array.isArray(raw) ? 'a list' : 'a mapping';
  }
  return typeof raw === 'string' ? 'text' : `an unquoted ${typeof raw}`;
}

export const WRONG_TYPE: Rule = {
  id: 'wrong-type',
  severity: 'error',
  breaks:
    'A value has the wrong type, such as an unquoted number in a string field. kubeadm refuses the file.',
  fix: 'Write the value as the type that the field has.',
  check(cluster, report) {
    for (const [{ at, type, isUnknown }, { kind }] of schemaViolations(cluster)) {
      if (!isUnknown) {
        const is = typeof at.raw === 'number' && /int/.test(`${type}`) ? at.raw : describeValue(at);
        const message = `${at.field} is ${is} but must be ${describeType(type)}, so this ${kind} cannot be read.`;
        report(at, message, { remedy: typeRemedy(at, type) });
      }
    }
  },
};
