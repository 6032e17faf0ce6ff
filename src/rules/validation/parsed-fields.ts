// The strings of a document that Go parses further: durations, quantities and times.
import { minorsToAsk } from '../../model/flag-types';
import { Value } from '../../model/read/value';
import { FieldType } from '../../upstream/schema';
import { schemaOf } from '../../upstream/tables';
import { Check, CheckContext } from './check';
import { DURATION, matching, QUANTITY } from './formats';

const TIME = matching(
  /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[-+]\d\d:\d\d)$/,
  'a time such as 2030-01-31T12:00:00Z',
);

const FIELD_FORMATS: Partial<Record<string, Check>> = {
  duration: DURATION,
  durationOrNanoseconds: DURATION,
  quantity: QUANTITY,
  time: TIME,
};

function checkAs(type: FieldType | undefined, value: Value, scope: CheckContext): void {
  if (typeof type === 'string') {
    FIELD_FORMATS[type]?.(value, scope);
  } else if (type && 'list' in type) {
    value.items.forEach((item) => checkAs(type.list, item, scope));
  } else if (type) {
    for (const entry of value.entries) {
      checkAs('map' in type ? type.map : type.fields[entry.key], entry, scope);
    }
  }
}

export function checkParsedFields(document: Value, scope: CheckContext): void {
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) => document.get(key).string ?? '');
  const minor = minorsToAsk(scope.cluster).find((one) => schemaOf(apiVersion, kind, one));
  checkAs(minor ? schemaOf(apiVersion, kind, minor) : undefined, document, scope);
}
