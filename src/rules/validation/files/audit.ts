import {
  atMostOne,
  Check,
  each,
  fields,
  format,
  needs,
  noOtherFields,
  oneOf,
  orEmpty,
  withConsequence,
} from '../check';
import { ANYTHING, BOOLEAN, DNS_NAME, TEXTS } from '../formats';

/** The API server only logs an unknown field. A rule without one of its filters matches more. */
function auditFields(checks: Record<string, Check>, ...whole: Check[]): Check {
  const consequence = 'the API server ignores it, and the audit log is not what the policy intends';
  return fields(checks, ...whole, withConsequence(consequence, noOtherFields(checks), 'warning'));
}

const STAGES = each(oneOf('RequestReceived', 'ResponseStarted', 'ResponseComplete', 'Panic'));

const RULE = auditFields(
  {
    'level!': oneOf('None', 'Metadata', 'Request', 'RequestResponse'),
    users: TEXTS,
    userGroups: TEXTS,
    verbs: TEXTS,
    namespaces: TEXTS,
    resources: each(
      auditFields(
        { group: orEmpty(DNS_NAME), resources: TEXTS, resourceNames: TEXTS },
        needs('resourceNames', 'resources'),
      ),
    ),
    nonResourceURLs: each(
      format('a path that begins with "/" and has "*" only at its end', (text) =>
        /^(\*|\/[^*]*\*?)$/.test(text),
      ),
    ),
    omitStages: STAGES,
    omitManagedFields: BOOLEAN,
  },
  atMostOne('nonResourceURLs', 'resources'),
  atMostOne('nonResourceURLs', 'namespaces'),
);

export const AUDIT_POLICY = auditFields({
  'apiVersion!': oneOf('audit.k8s.io/v1'),
  'kind!': oneOf('Policy'),
  metadata: ANYTHING,
  'rules!': each(RULE),
  omitStages: STAGES,
  omitManagedFields: BOOLEAN,
});
