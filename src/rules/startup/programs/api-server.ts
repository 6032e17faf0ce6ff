import {
  all,
  causing,
  Check,
  distinct,
  each,
  format,
  oneOf,
  orEmpty,
  pairs,
  since,
} from '../check';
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
  PORT,
  PORT_OR_OFF,
  POSITIVE,
} from '../formats';
import { parseUrl } from '../go';
import { Combination, Settings, StartupChecks } from '../settings';
import { checkServer, LOGGING_FIELDS, LOGGING_SYNTAX, SERVER_VALUES } from './shared';

export const AUTHORIZERS = ['Node', 'RBAC', 'Webhook', 'ABAC', 'AlwaysAllow', 'AlwaysDeny'];
const AUDIT_BACKENDS = { log: 'audit-log-path', webhook: 'audit-webhook-config-file' };

/** The built-in API groups of any supported minor. */
const API_GROUPS = [
  ...['apps', 'autoscaling', 'batch', 'extensions', 'policy'],
  ...[
    'admission',
    'admissionregistration',
    'apidiscovery',
    'apiextensions',
    'apiregistration',
    'authentication',
    'authorization',
    'certificates',
    'coordination',
    'discovery',
    'events',
    'flowcontrol.apiserver',
    'imagepolicy',
    'internal.apiserver',
    'lifecycle',
    'networking',
    'node',
    'rbac.authorization',
    'resource',
    'scheduling',
    'storage',
    'storagemigration',
  ].map((group) => `${group}.k8s.io`),
];

const RUNTIME_CONFIG = all(
  pairs(
    (key, scope) => {
      const [group, version, , extra] = key.text?.split('/') ?? [];
      const isCore =
        group === 'v1' ||
        (group === '' && version) ||
        /^api\/(all|ga|beta|alpha|legacy|v1(\/.*)?)$/.test(key.text ?? '');
      if (
        !isCore &&
        (!API_GROUPS.includes(group) || version === undefined || extra !== undefined)
      ) {
        scope.forNames.refuse(
          key,
          'a built-in group and its version, such as resource.k8s.io/v1beta1, or api/all',
        );
      }
    },
    orEmpty(matching(/^(1|0|t|f|true|false)$/i, 'true or false')),
  ),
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

function portRangeOf(text: string): [number, number] | undefined {
  const [, low, sign, other] = /^(\d+)(?:([-+])(\d+))?$/.exec(text.trim()) ?? [];
  const high = sign === '+' ? Number(low) + Number(other) : Number(other ?? low);
  return Number(low) <= high && high <= 65535 ? [Number(low), high] : undefined;
}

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
  fields: LOGGING_FIELDS,
  defaults: {
    'audit-log-mode': 'blocking',
    'audit-webhook-mode': 'batch',
    'audit-webhook-batch-throttle-enable': 'true',
    'audit-log-truncate-max-event-size': '102400',
    'audit-log-truncate-max-batch-size': '10485760',
    'audit-webhook-truncate-max-event-size': '102400',
    'audit-webhook-truncate-max-batch-size': '10485760',
    'coordinated-leadership-lease-duration': '15s',
    'coordinated-leadership-renew-deadline': '10s',
    'coordinated-leadership-retry-period': '2s',
    'enable-priority-and-fairness': 'true',
    'service-node-port-range': '30000-32767',
  },
  fromKubeadm: {
    'authorization-mode': 'Node,RBAC',
    'enable-admission-plugins': 'NodeRestriction',
    'etcd-certfile': 'set',
    'etcd-keyfile': 'set',
    'kubelet-client-certificate': 'set',
    'kubelet-client-key': 'set',
    'proxy-client-cert-file': 'set',
    'proxy-client-key-file': 'set',
    'service-account-key-file': 'set',
    'service-account-signing-key-file': 'set',
    'tls-cert-file': 'set',
    'tls-private-key-file': 'set',
  },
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
    'etcd-servers': all(NOT_EMPTY),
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
    'secure-port': PORT,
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
  later: {
    'kubelet-preferred-address-types': causing(
      'logs, exec and port-forward cannot use that kind of address',
      each(oneOf('InternalIP', 'ExternalIP', 'Hostname', 'InternalDNS', 'ExternalDNS')),
      'warning',
    ),
    'authorization-mode': causing(
      "kubeadm's own requests and the kubelets' are denied",
      format(
        'Node,RBAC, and other modes after them',
        (text) =>
          /AlwaysAllow|Webhook|ABAC/.test(text) || (text.includes('Node') && text.includes('RBAC')),
      ),
    ),
    'allow-privileged': causing(
      'kube-proxy and most network plugins cannot be installed',
      matching(/^[1tT]/, 'true'),
      'warning',
    ),
  },
  dormant,
  combinations(settings) {
    checkServer(settings);
    checkAuthentication(settings);
    checkAuthorization(settings);
    checkAdmission(settings);

    settings.needs('encryption-provider-config-automatic-reload', 'encryption-provider-config');
    settings.needsGate(
      'UnknownVersionInteroperabilityProxy',
      'peer-ca-file',
      'peer-advertise-ip',
      'peer-advertise-port',
    );
    settings.needsGate('APIServerTracing', 'tracing-config-file');
    settings.needs('emulation-forward-compatible', 'emulated-version');
    settings.needs('runtime-config-emulation-forward-compatible', 'emulated-version');
    settings.below(
      'coordinated-leadership-renew-deadline',
      'coordinated-leadership-lease-duration',
    );
    settings.below('coordinated-leadership-retry-period', 'coordinated-leadership-renew-deadline');
    for (const [backend, target] of Object.entries(AUDIT_BACKENDS)) {
      if (settings.has(target)) {
        settings.atMost(
          `audit-${backend}-truncate-max-event-size`,
          `audit-${backend}-truncate-max-batch-size`,
        );
      }
    }
    checkNodePort(settings);
    checkFairness(settings);
  },
  laterCombinations(settings) {
    settings.together('kubelet-client-certificate', 'kubelet-client-key');
    settings.together('proxy-client-cert-file', 'proxy-client-key-file');
  },
};

function dormant(name: string, settings: Settings): boolean {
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

function checkAuthentication(settings: Combination): void {
  settings.needsGate('StructuredAuthenticationConfiguration', 'authentication-config');
  settings.excludesFlags('authentication-config', /^oidc-/);
  const given = settings.program.flags.all.find(({ name }) => name.startsWith('oidc-'))?.name;
  if (given && !settings.has('authentication-config')) {
    // Older releases look at the other flags only once one of these two has a value.
    const anyCounts = settings.scope.since(29);
    const missing = ['oidc-issuer-url', 'oidc-client-id'].filter((name) => !settings.has(name));
    if (missing.length === 1 || (missing.length === 2 && anyCounts)) {
      const wanted = missing.map((name) => `--${name}`).join(' and ');
      settings.conflict(
        [given],
        `--${given} is given without a value for ${wanted}`,
        `Set ${wanted}, or remove every --oidc flag.`,
      );
    }
  }
  settings.needsGate('ExternalServiceAccountTokenSigner', 'service-account-signing-endpoint');
  settings.excludes(
    'service-account-signing-endpoint',
    'service-account-signing-key-file',
    'service-account-key-file',
  );
  for (const name of ['service-account-signing-key-file', 'service-account-key-file']) {
    if (settings.text(name) === '' && !settings.has('service-account-signing-endpoint')) {
      settings.conflict(
        [name],
        `--${name} is empty`,
        'Name the key, or leave the flag to kubeadm.',
      );
    }
  }
}

function checkAuthorization(settings: Combination): void {
  settings.needsGate('StructuredAuthorizationConfiguration', 'authorization-config');
  settings.excludesFlags('authorization-config', /^authorization-(mode|webhook-.*)$/);
  const files = { ABAC: 'authorization-policy-file', Webhook: 'authorization-webhook-config-file' };
  for (const [mode, file] of settings.has('authorization-config') ? [] : Object.entries(files)) {
    const isOn = settings.list('authorization-mode').includes(mode);
    if (isOn && !settings.has(file)) {
      settings.conflict(
        ['authorization-mode'],
        `--authorization-mode has ${mode} without --${file}`,
        `Set --${file}, or leave ${mode} out.`,
      );
    } else if (!isOn && settings.has(file)) {
      settings.conflict(
        [file],
        `--${file} is set, but --authorization-mode lacks ${mode}`,
        `Set --authorization-mode to Node,RBAC,${mode}.`,
      );
    }
  }
}

function checkAdmission(settings: Combination): void {
  const [enable, disable] = ['enable-admission-plugins', 'disable-admission-plugins'];
  settings.excludes('admission-control', enable, disable);
  const enabled = settings.list(enable);
  for (const plugin of settings.list(disable).filter((name) => enabled.includes(name))) {
    const problem = `${plugin} is in --${disable} and in --${enable}${settings.get(enable) ? '' : ', where kubeadm puts it'}`;
    settings.conflict([disable], problem, `Set both flags so that only one has ${plugin}.`);
  }
  for (const plugin of enabled.filter((name) => PLUGINS_WITH_CONFIG.includes(name))) {
    if (!settings.has('admission-control-config-file')) {
      const remedy = `Name an AdmissionConfiguration with an entry for ${plugin}, or leave the plugin out.`;
      settings.conflict(
        [enable],
        `--${enable} has ${plugin} without --admission-control-config-file`,
        remedy,
      );
    }
  }
}

/** The admission plugins that have no default configuration. */
export const PLUGINS_WITH_CONFIG = ['EventRateLimit', 'ImagePolicyWebhook'];

function checkNodePort(settings: Combination): void {
  const port = settings.number('kubernetes-service-node-port') ?? 0;
  const [low, high] = portRangeOf(settings.text('service-node-port-range') ?? '') ?? [0, Infinity];
  if (port > 0 && (port < low || port > high)) {
    const problem = '--kubernetes-service-node-port is outside --service-node-port-range';
    settings.conflict(
      ['kubernetes-service-node-port'],
      problem,
      `Use a port from ${low} to ${high}.`,
    );
  }
}

function checkFairness(settings: Combination): void {
  if (!settings.has('enable-priority-and-fairness')) {
    return;
  }
  const limits = ['max-requests-inflight', 'max-mutating-requests-inflight'];
  if (limits.every((name) => settings.number(name) === 0)) {
    const remedy = 'Give one a limit, or set --enable-priority-and-fairness to false.';
    settings.conflict(
      limits,
      `--${limits.join(' and --')} are both 0, which leaves no request a place`,
      remedy,
    );
  }
  const entries = settings.get('runtime-config')?.entries ?? [];
  const decisive = ['flowcontrol.apiserver.k8s.io/v1', 'api/ga', 'api/all'].flatMap((key) =>
    entries.filter((entry) => entry.key === key),
  )[0];
  if (decisive?.text === 'false' && settings.scope.since(29)) {
    const problem = `--runtime-config has ${decisive.key}=false, which turns off the API that --enable-priority-and-fairness needs`;
    settings.conflict(['runtime-config'], problem, 'Add flowcontrol.apiserver.k8s.io/v1=true.');
  }
}
