import { ProgramSettings } from '../../../model/settings';
import { parseUrl } from '../../../upstream/go';
import {
  all,
  Check,
  distinct,
  each,
  format,
  oneOf,
  orEmpty,
  pairs,
  since,
  withConsequence,
} from '../check';
import { StartupChecks } from '../constraints';
import {
  ANYTHING,
  COUNT,
  DELAY,
  duration,
  HTTPS_URL,
  ISSUER_URL,
  matching,
  NOT_EMPTY,
  number,
  PERIOD,
  PORT_NUMBER,
  PORT_OR_OFF,
  portRangeOf,
  POSITIVE,
} from '../formats';
import {
  AUDIT_BACKENDS,
  checkCombinations,
  checkRuntimeCombinations,
} from './api-server-combinations';
import { LOGGING_SYNTAX, SERVER_VALUES } from './shared';

export const AUTHORIZERS = ['Node', 'RBAC', 'Webhook', 'ABAC', 'AlwaysAllow', 'AlwaysDeny'];

/** The built-in API groups of any supported minor. */
const API_GROUPS = [
  ...['apps', 'autoscaling', 'batch', 'extensions', 'policy'],
  ...`admission admissionregistration apidiscovery apiextensions apiregistration authentication
    authorization certificates coordination discovery events flowcontrol.apiserver imagepolicy
    internal.apiserver lifecycle networking node rbac.authorization resource scheduling storage
    storagemigration`
    .split(/\s+/)
    .map((group) => `${group}.k8s.io`),
];

const API_NAME: Check = (key, scope) => {
  const [group, version, , extra] = key.text?.split('/') ?? [];
  const isCore =
    group === 'v1' ||
    (group === '' && version) ||
    /^api\/(all|ga|beta|alpha|legacy|v1(\/.*)?)$/.test(key.text ?? '');
  const isBuiltIn = API_GROUPS.includes(group) && version !== undefined && extra === undefined;
  if (!isCore && !isBuiltIn) {
    const allowed = 'a built-in group and its version, such as resource.k8s.io/v1beta1, or api/all';
    scope.forNames.refuse(key, allowed);
  }
};

/** The keys that switch many APIs at once take no other spelling of a boolean. */
const STRICT_SWITCHES: Check = (flag, scope) => {
  for (const entry of flag.entries.filter(({ key }) =>
    /^api\/(all|ga|beta|alpha)$/.test(`${key}`),
  )) {
    if (entry.text !== 'true' && entry.text !== 'false') {
      scope.refuse(entry, 'true or false');
    }
  }
};

const RUNTIME_CONFIG = all(
  pairs(API_NAME, orEmpty(matching(/^(1|0|t|f|true|false)$/i, 'true or false'))),
  STRICT_SWITCHES,
  format('more than api/all=false, which turns every API off', (text) => text !== 'api/all=false'),
);

const CORS_ORIGIN = format(
  'a regular expression that pins both ends of the host, such as ^https://example\\.com$',
  (text) => {
    try {
      new RegExp(text.replace(/\(\?[imsU]+\)|(?<=\(\?)P/g, ''));
    } catch {
      return false;
    }
    return /\^|\/\//.test(text) && /[$:]/.test(text);
  },
);

function auditValues(backend: string): Record<string, Check> {
  return {
    [`audit-${backend}-mode`]: oneOf('batch', 'blocking', 'blocking-strict'),
    [`audit-${backend}-version`]: oneOf('audit.k8s.io/v1'),
    [`audit-${backend}-batch-buffer-size`]: POSITIVE,
    [`audit-${backend}-batch-max-size`]: POSITIVE,
    [`audit-${backend}-batch-throttle-burst`]: POSITIVE,
    [`audit-${backend}-batch-throttle-qps`]: number('a number above 0', (qps) => qps > 0),
    [`audit-${backend}-truncate-max-event-size`]: POSITIVE,
  };
}

export const API_SERVER: StartupChecks = {
  syntax: {
    ...LOGGING_SYNTAX,
    'service-node-port-range': orEmpty(
      format('a range of ports, such as 30000-32767', portRangeOf),
    ),
    // Their pairs are not split in the usual way.
    'runtime-config': ANYTHING,
    'oidc-required-claim': orEmpty(matching(/=/, 'claim=value')),
    'service-account-issuer': format(
      'a URL or a name that is not empty',
      (text) => text && (!text.includes(':') || parseUrl(text)),
    ),
  },
  values: {
    ...SERVER_VALUES,
    ...auditValues('log'),
    ...auditValues('webhook'),
    'apiserver-count': POSITIVE,
    'audit-log-format': oneOf('json', 'legacy'),
    'audit-log-maxage': COUNT,
    'audit-log-maxbackup': COUNT,
    'audit-log-maxsize': COUNT,
    'authentication-token-webhook-version': oneOf('v1', 'v1beta1'),
    'authorization-mode': all(each(oneOf(...AUTHORIZERS)), distinct()),
    'authorization-webhook-version': oneOf('v1', 'v1beta1'),
    'cors-allowed-origins': each(CORS_ORIGIN),
    'endpoint-reconciler-type': oneOf('', 'lease', 'master-count', 'none'),
    'etcd-servers': NOT_EMPTY,
    'etcd-servers-overrides': each(
      matching(
        /^[^#/]*\/[^#/]+#[^#]+$/,
        'group/resource#servers, such as /events#https://10.0.0.21:2379',
      ),
    ),
    'goaway-chance': number('a number from 0 to 0.02', (chance) => chance >= 0 && chance <= 0.02),
    'kubernetes-service-node-port': PORT_OR_OFF,
    'livez-grace-period': DELAY,
    'max-mutating-requests-inflight': COUNT,
    'max-requests-inflight': COUNT,
    'min-request-timeout': COUNT,
    'oidc-issuer-url': orEmpty(ISSUER_URL),
    'oidc-signing-algs': each(
      oneOf(
        ...['RS', 'ES', 'PS'].flatMap((kind) => [256, 384, 512].map((bits) => `${kind}${bits}`)),
      ),
    ),
    'oidc-username-claim': since(29, NOT_EMPTY),
    'request-timeout': PERIOD,
    'runtime-config': RUNTIME_CONFIG,
    'secure-port': PORT_NUMBER,
    'service-account-jwks-uri': orEmpty(HTTPS_URL),
    'service-account-max-token-expiration': duration(
      'of 1h or more',
      (seconds) => seconds === 0 || (seconds >= 3600 && seconds <= 2 ** 32),
    ),
    'shutdown-delay-duration': DELAY,
    'shutdown-watch-termination-grace-period': DELAY,
    'storage-backend': oneOf('', 'etcd3'),
    'storage-initialization-timeout': DELAY,
    'storage-media-type': oneOf(
      '',
      'application/vnd.kubernetes.protobuf',
      'application/json',
      'application/yaml',
    ),
    'strict-transport-security-directives': each(
      matching(
        /^(includeSubDomains|preload|max-age=[^=]*)$/,
        'max-age=SECONDS, includeSubDomains or preload',
      ),
    ),
    'watch-cache-sizes': each(matching(/^[^#]*#\+?\d+$/, 'resource#size, such as pods#0')),
  },
  runtimeChecks: {
    'kubelet-preferred-address-types': withConsequence(
      'logs, exec and port-forward cannot use that kind of address',
      each(oneOf('InternalIP', 'ExternalIP', 'Hostname', 'InternalDNS', 'ExternalDNS')),
      'warning',
    ),
    'authorization-mode': withConsequence(
      "kubeadm's own requests and the kubelets' are denied",
      format(
        'Node,RBAC, and other modes after them',
        (text) =>
          /AlwaysAllow|Webhook|ABAC/.test(text) || (text.includes('Node') && text.includes('RBAC')),
      ),
    ),
    'allow-privileged': withConsequence(
      'kube-proxy and most network plugins cannot be installed',
      matching(/^[1tT]/, 'true'),
      'warning',
    ),
  },
  isInactive,
  combinations: checkCombinations,
  runtimeCombinations: checkRuntimeCombinations,
};

function isInactive(name: string, settings: ProgramSettings): boolean {
  if (name === 'watch-cache-sizes') {
    return settings.text('watch-cache') === 'false';
  }
  const [, backend, batch, throttle] = /^audit-(log|webhook)-(batch-(throttle)?)?/.exec(name) ?? [];
  if (backend) {
    return (
      !settings.has(AUDIT_BACKENDS[backend as 'log']) ||
      (batch !== undefined && settings.text(`audit-${backend}-mode`) !== 'batch') ||
      (throttle !== undefined && !settings.has(`audit-${backend}-batch-throttle-enable`))
    );
  }
  const [, webhook] = /^(.*-webhook)-version$/.exec(name) ?? [];
  return webhook
    ? !settings.has(`${webhook}-config-file`)
    : name.startsWith('oidc-') && !settings.has('oidc-issuer-url');
}
