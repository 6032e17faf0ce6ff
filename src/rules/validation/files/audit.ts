import { atMostOne, each, fields, format, needs, oneOf, orEmpty } from '../check';
import { BOOLEAN, DNS_NAME, TEXTS } from '../formats';

const STAGES = each(oneOf('RequestReceived', 'ResponseStarted', 'ResponseComplete', 'Panic'));

const RULE = fields(
  {
    'level!': oneOf('None', 'Metadata', 'Request', 'RequestResponse'),
    users: TEXTS,
    userGroups: TEXTS,
    verbs: TEXTS,
    namespaces: TEXTS,
    resources: each(
      fields(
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

export const AUDIT_POLICY = fields({
  'apiVersion!': oneOf('audit.k8s.io/v1'),
  'kind!': oneOf('Policy'),
  'rules!': each(RULE),
  omitStages: STAGES,
  omitManagedFields: BOOLEAN,
});
