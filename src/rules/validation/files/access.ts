// The AuthenticationConfiguration and the AuthorizationConfiguration. Their CEL is not compiled.
import { isSubdomain } from '../../../core/names';
import { isSet } from '../../../model/read/value';
import {
  all,
  atMostOne,
  before,
  Check,
  distinct,
  each,
  exactlyOne,
  format,
  needs,
  oneOf,
  onlyFields,
  orEmpty,
  withConsequence,
} from '../check';
import {
  ABSOLUTE_PATH,
  BOOLEAN,
  DELAY,
  DNS_NAME,
  duration,
  ISSUER_URL,
  matching,
  NOT_EMPTY,
  TEXT,
} from '../formats';
import { AUTHORIZERS } from '../programs/api-server';

/** `stableFrom` is the minor that brought `v1`. Both kinds got `v1beta1` in 1.30. */
function apiVersion(stableFrom: number): Check {
  return (value, scope) => {
    const versions = [
      'v1alpha1',
      ...(scope.before(30) ? [] : ['v1beta1']),
      ...(scope.before(stableFrom) ? [] : ['v1']),
    ];
    oneOf(...versions.map((version) => `apiserver.config.k8s.io/${version}`))(value, scope);
  };
}

const ISSUER = onlyFields(
  {
    'url!': ISSUER_URL,
    discoveryURL: orEmpty(ISSUER_URL),
    certificateAuthority: orEmpty(
      matching(/-----BEGIN CERTIFICATE-----/, 'the certificate itself in PEM, and not its path'),
    ),
    'audiences!': all(each(NOT_EMPTY), distinct()),
    audienceMatchPolicy: oneOf('', 'MatchAny'),
    egressSelectorType: oneOf('', 'controlplane', 'cluster'),
  },
  (issuer, scope) => {
    const [url, discovery] = ['url', 'discoveryURL'].map((name) =>
      issuer.get(name).string?.replace(/\/+$/, ''),
    );
    if (url && url === discovery) {
      scope.fail(
        issuer.get('discoveryURL'),
        `${issuer.field}.discoveryURL is the same as url`,
        'Leave it out.',
      );
    }
    if (issuer.get('audiences').items.length > 1) {
      needs('audiences', 'audienceMatchPolicy')(issuer, scope);
    }
  },
);

const PREFIXED = onlyFields(
  { claim: TEXT, prefix: TEXT, expression: TEXT },
  atMostOne('claim', 'expression'),
  atMostOne('prefix', 'expression'),
  (mapping, scope) => {
    if (isSet(mapping.get('claim')) && !mapping.get('prefix').exists) {
      scope.fail(
        mapping,
        `${mapping.field} has a claim but no prefix`,
        'Set prefix, to "" for none.',
      );
    }
  },
);

const EXTRA_KEY = format(
  'a key in lower case under your own domain, such as example.com/team',
  (text) => {
    const [, domain = ''] = /^([^/]+)\/[a-z\d/\-._~%!$&'()*+,;=:]+$/.exec(text) ?? [];
    return isSubdomain(domain) && !/(^|\.)(k8s|kubernetes)\.io$/.test(domain);
  },
);

const JWT = onlyFields({
  'issuer!': ISSUER,
  claimValidationRules: all(
    each(
      onlyFields(
        { claim: TEXT, requiredValue: TEXT, expression: TEXT, message: TEXT },
        exactlyOne('claim', 'expression'),
        atMostOne('claim', 'message'),
        atMostOne('requiredValue', 'expression'),
      ),
    ),
    distinct('claim'),
    distinct('expression'),
  ),
  'claimMappings!': onlyFields({
    'username!': all(PREFIXED, exactlyOne('claim', 'expression')),
    groups: PREFIXED,
    uid: onlyFields({ claim: TEXT, expression: TEXT }, atMostOne('claim', 'expression')),
    extra: all(each(onlyFields({ 'key!': EXTRA_KEY, 'valueExpression!': TEXT })), distinct('key')),
  }),
  userValidationRules: all(
    each(onlyFields({ 'expression!': TEXT, message: TEXT })),
    distinct('expression'),
  ),
});

export const AUTHENTICATION = onlyFields({
  'apiVersion!': apiVersion(34),
  'kind!': oneOf('AuthenticationConfiguration'),
  jwt: all(each(JWT), distinct('issuer', 'url'), distinct('issuer', 'discoveryURL')),
  anonymous: all(
    onlyFields({ enabled: BOOLEAN, conditions: each(onlyFields({ path: TEXT })) }),
    before(31, (anonymous, scope) =>
      scope.fail(anonymous, 'anonymous is a field only from 1.31', 'Leave it out.'),
    ),
  ),
});

const WEBHOOK = onlyFields(
  {
    'timeout!': duration('above 0s and up to 30s', (seconds) => seconds > 0 && seconds <= 30),
    authorizedTTL: DELAY,
    unauthorizedTTL: DELAY,
    cacheAuthorizedRequests: BOOLEAN,
    cacheUnauthorizedRequests: BOOLEAN,
    'subjectAccessReviewVersion!': oneOf('v1', 'v1beta1'),
    matchConditionSubjectAccessReviewVersion: oneOf('', 'v1'),
    'failurePolicy!': oneOf('NoOpinion', 'Deny'),
    'connectionInfo!': onlyFields(
      { 'type!': oneOf('KubeConfigFile', 'InClusterConfig'), kubeConfigFile: ABSOLUTE_PATH },
      (connection, scope) => {
        if (connection.get('type').string === 'KubeConfigFile') {
          needs('type', 'kubeConfigFile')(connection, scope);
        }
      },
    ),
    matchConditions: all(each(onlyFields({ 'expression!': TEXT })), distinct('expression')),
  },
  needs('matchConditions', 'matchConditionSubjectAccessReviewVersion'),
);

const AUTHORIZER = onlyFields(
  { 'type!': oneOf(...AUTHORIZERS), 'name!': DNS_NAME, webhook: WEBHOOK },
  (authorizer, scope) => {
    const webhook = authorizer.get('webhook');
    if ((authorizer.get('type').string === 'Webhook') !== webhook.exists) {
      scope.fail(
        webhook,
        `${authorizer.field} has only one of type Webhook and a webhook section`,
        'Give it both, or neither.',
      );
    }
  },
  (authorizer, scope) => {
    const [type, name] = [authorizer.get('type').string ?? '', authorizer.get('name')];
    const isBuiltIn = type !== 'Webhook' && AUTHORIZERS.includes(type);
    if (isBuiltIn && name.string && name.string !== type.toLowerCase()) {
      scope.refuse(name, `${type.toLowerCase()}, the fixed name of the ${type} authorizer`);
    }
  },
);

/** Only a warning, since a webhook may grant the same. */
const HAS_KUBEADM_AUTHORIZERS = withConsequence(
  "kubeadm's own requests or the kubelets' may be denied",
  (list, scope) => {
    const types = list.items.map((item) => item.get('type').string);
    const missing = ['Node', 'RBAC'].find((type) => !types.includes(type));
    if (missing && !types.includes('AlwaysAllow')) {
      scope.fail(
        list,
        `${list.field} lacks ${missing}`,
        'kubeadm adds none to this file. List Node and RBAC.',
      );
    }
  },
  'warning',
);

export const AUTHORIZATION = onlyFields({
  'apiVersion!': apiVersion(32),
  'kind!': oneOf('AuthorizationConfiguration'),
  'authorizers!': all(
    each(AUTHORIZER),
    distinct('name'),
    HAS_KUBEADM_AUTHORIZERS,
    (list, scope) => {
      const types = list.items
        .map((item) => item.get('type'))
        .filter(({ string }) => string !== 'Webhook');
      const repeated = types.find(
        (type, index) => types.findIndex(({ raw }) => raw === type.raw) < index,
      );
      if (repeated?.string) {
        scope.fail(
          repeated,
          `${repeated.field} repeats ${repeated.string}`,
          'Only webhooks may appear more than once.',
        );
      }
    },
  ),
});
