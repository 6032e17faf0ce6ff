import { minorsToAsk } from '../../model/flag-types';
import { Value } from '../../model/read/value';
import { schemaOf } from '../../upstream/tables';
import { CheckContext } from './check';
import { parsedFields } from './formats';

/** Checks the durations, quantities and times of a document whose fields the tables know. */
export function checkParsedFields(document: Value, scope: CheckContext): void {
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) => document.get(key).string ?? '');
  const minor = minorsToAsk(scope.cluster).find((one) => schemaOf(apiVersion, kind, one));
  parsedFields(minor ? schemaOf(apiVersion, kind, minor) : undefined)(document, scope);
}
