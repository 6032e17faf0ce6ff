// Names, labels, annotations and selectors, as the API server validates them.
import { isLabelKey, LABEL_NAME_RULE } from '../../../core/names';
import { isSet, Value } from '../../../model/read/value';
import { allSettings } from '../../../model/settings';
import { all, Check, CheckContext, each, fields, format, oneOf, orEmpty, pairs } from '../check';
import { DNS_LABEL, LABEL_KEY, LABEL_VALUE, TEXT } from '../formats';

export const LABELS = pairs(LABEL_KEY, LABEL_VALUE);

/** The texts of a mapping, with their keys or without, take no more than so many KiB. */
export function atMostKiB(limit: number, parts: 'values' | 'keys and values'): Check {
  return (map, scope) => {
    let bytes = 0;
    for (const { key, text = '' } of map.entries) {
      bytes += Buffer.byteLength(parts === 'values' ? text : `${key}${text}`);
    }
    if (bytes > limit * 1024) {
      scope.fail(map, `${map.field} holds ${bytes} bytes`, `Keep it within ${limit} KiB.`);
    }
  };
}

const ANNOTATION_KEY = format(`an optional DNS name and "/", then ${LABEL_NAME_RULE}`, (text) =>
  isLabelKey(text.toLowerCase()),
);

export const METADATA = fields({
  namespace: orEmpty(DNS_LABEL),
  labels: LABELS,
  annotations: all(pairs(ANNOTATION_KEY, TEXT), atMostKiB(256, 'keys and values')),
});

/** An item of `matchExpressions`. */
export function requirement(...moreOperators: string[]): Check {
  const operators = oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', ...moreOperators);
  return fields(
    { 'key!': LABEL_KEY, 'operator!': operators, values: each(TEXT) },
    (item, scope) => {
      const [operator, values] = [item.get('operator').string ?? '', item.get('values')];
      if (/^(In|NotIn)$/.test(operator) && !isSet(values)) {
        scope.fail(values, `${item.field} has ${operator} and no values`, 'Give at least one.');
      } else if (/^(Exists|DoesNotExist)$/.test(operator) && isSet(values)) {
        scope.fail(values, `${item.field} has ${operator} and values`, 'Remove the values.');
      }
    },
  );
}

export const SELECTOR = fields({ matchLabels: LABELS, matchExpressions: each(requirement()) });

/** Whether a selector matches a set of labels. */
export function selects(selector: Value, labels: Value): boolean {
  const meets = (item: Value): boolean => {
    const label = labels.get(item.get('key').string ?? '');
    const operator = item.get('operator').string ?? '';
    const holds = operator.endsWith('In')
      ? item.get('values').items.some(({ raw }) => raw === label.raw)
      : label.exists;
    return holds !== operator.includes('Not');
  };
  return (
    selector.get('matchLabels').entries.every(({ key, raw }) => labels.get(key).raw === raw) &&
    selector.get('matchExpressions').items.every(meets)
  );
}

/** A check that holds until a gate of the API server relaxes it. `from` is the gate's first minor. */
export function untilGate(gate: string, from: number, strict: Check, relaxed: Check): Check {
  const isOff = (scope: CheckContext): boolean =>
    scope.before(from) ||
    allSettings(scope.cluster, 'kube-apiserver').some((settings) => settings.gateIsOff(gate));
  return (value, scope) => (isOff(scope) ? strict : relaxed)(value, scope);
}
