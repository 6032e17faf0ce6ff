import { all, Check, distinct, each, fields, oneOf, onlyFields, orEmpty } from '../check';
import {
  ANYTHING,
  COUNT,
  DNS_LABEL,
  DNS_NAME,
  matching,
  NOT_EMPTY,
  POSITIVE,
  TEXT,
} from '../formats';

const LEVEL = oneOf('', 'privileged', 'baseline', 'restricted');
const VERSION = orEmpty(
  matching(/^(latest|v1\.(0|[1-9]\d*))$/, 'latest, or a minor such as v1.36'),
);

const POD_SECURITY = onlyFields({
  'apiVersion!': oneOf(
    ...['v1', 'v1beta1', 'v1alpha1'].map(
      (version) => `pod-security.admission.config.k8s.io/${version}`,
    ),
  ),
  'kind!': oneOf('PodSecurityConfiguration'),
  defaults: onlyFields({
    enforce: LEVEL,
    audit: LEVEL,
    warn: LEVEL,
    'enforce-version': VERSION,
    'audit-version': VERSION,
    'warn-version': VERSION,
  }),
  exemptions: onlyFields({
    namespaces: all(each(DNS_LABEL), distinct()),
    runtimeClasses: all(each(DNS_NAME), distinct()),
    usernames: all(each(NOT_EMPTY), distinct()),
  }),
});

const EVENT_RATE_LIMIT = fields({
  'apiVersion!': oneOf('eventratelimit.admission.k8s.io/v1alpha1'),
  'kind!': oneOf('Configuration'),
  'limits!': each(
    fields({
      'type!': oneOf('Server', 'Namespace', 'User', 'SourceAndObject'),
      'qps!': POSITIVE,
      'burst!': POSITIVE,
      cacheSize: COUNT,
    }),
  ),
});

/** The check of each plugin's own configuration, which may be in a file of its own. */
export const PLUGIN_CONFIGS = new Map<string | undefined, Check>([
  ['PodSecurity', POD_SECURITY],
  ['EventRateLimit', EVENT_RATE_LIMIT],
]);

function admission(object: typeof fields): Check {
  return object({
    'apiVersion!': oneOf('apiserver.config.k8s.io/v1', 'apiserver.k8s.io/v1alpha1'),
    'kind!': oneOf('AdmissionConfiguration'),
    plugins: each(object({ name: TEXT, path: TEXT, configuration: ANYTHING })),
  });
}

const [LENIENT, STRICT] = [admission(fields), admission(onlyFields)];
export const ADMISSION: Check = (file, scope) => (scope.since(32) ? STRICT : LENIENT)(file, scope);
