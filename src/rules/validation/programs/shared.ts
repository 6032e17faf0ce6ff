// Options that several Kubernetes programs take from the same libraries.
import { ProgramSettings } from '../../../model/settings';
import { FlagValue } from '../../../model/flags';
import { parseUrl } from '../../../upstream/go';
import { LOGGING_FIELDS } from '../../../upstream/program-settings';
import {
  all,
  Check,
  each,
  fields,
  format,
  oneOf,
  orEmpty,
  since,
  when,
  withConsequence,
} from '../check';
import { SettingConstraints } from '../constraints';
import { COUNT, integer, matching, NOT_EMPTY, PERIOD, PORT_OR_OFF, QUANTITY } from '../formats';

const ECDHE_CIPHERS = [
  'AES_128_CBC_SHA',
  'AES_128_CBC_SHA256',
  'AES_128_GCM_SHA256',
  'AES_256_CBC_SHA',
  'AES_256_GCM_SHA384',
  'CHACHA20_POLY1305',
  'CHACHA20_POLY1305_SHA256',
  'RC4_128_SHA',
];
const RSA_CIPHERS = [
  '3DES_EDE_CBC_SHA',
  'AES_128_CBC_SHA',
  'AES_128_CBC_SHA256',
  'AES_128_GCM_SHA256',
  'AES_256_CBC_SHA',
  'AES_256_GCM_SHA384',
  'RC4_128_SHA',
];

/** Every suite that Go's TLS library has a name for. */
export const CIPHER_SUITE = oneOf(
  ...['AES_128_GCM_SHA256', 'AES_256_GCM_SHA384', 'CHACHA20_POLY1305_SHA256'].map(
    (cipher) => `TLS_${cipher}`,
  ),
  ...ECDHE_CIPHERS.map((cipher) => `TLS_ECDHE_ECDSA_WITH_${cipher}`),
  ...[...ECDHE_CIPHERS, '3DES_EDE_CBC_SHA'].map((cipher) => `TLS_ECDHE_RSA_WITH_${cipher}`),
  ...RSA_CIPHERS.map((cipher) => `TLS_RSA_WITH_${cipher}`),
);
export const TLS_VERSION = oneOf(
  '',
  'VersionTLS10',
  'VersionTLS11',
  'VersionTLS12',
  'VersionTLS13',
);

/** Go serves HTTP/2 over TLS 1.2 only with one of the two suites that its standard requires. */
export function checkHttp2Suites(
  settings: SettingConstraints,
  suites: string,
  minVersion: string,
): void {
  const names = settings.list(suites);
  const onlyTls13 = /1\.?3$/.test(settings.text(minVersion) ?? '');
  if (
    names.length > 0 &&
    !onlyTls13 &&
    !names.some((name) => /ECDHE_\w+_AES_128_GCM_SHA256$/.test(name))
  ) {
    const problem = `${settings.label(suites)} has neither of the suites that HTTP/2 requires`;
    settings.conflict(
      [suites],
      problem,
      'Add TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 and TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256.',
    );
  }
}

export const HIDDEN_METRICS_VERSION = orEmpty(
  format('the minor before the one that runs, such as 1.35 on 1.36', (text, { cluster }) =>
    cluster.version ? text === `1.${cluster.version.minor - 1}` : /^1\.\d+$/.test(text),
  ),
);

export const CONTENT_TYPE = withConsequence(
  'its requests to the API server fail',
  orEmpty(
    matching(
      /^application\/(json|yaml|cbor|vnd\.kubernetes\.protobuf)\b/,
      'application/vnd.kubernetes.protobuf or application/json',
    ),
  ),
);

export const TRACING = {
  endpoint: format('host:port, or a URL with the scheme dns, unix or unix-abstract', (text) =>
    /^(dns|unix|unix-abstract)$/.test(
      parseUrl(text.includes('//') ? text : `dns://${text}`)?.scheme ?? '',
    ),
  ),
  samplingRatePerMillion: integer(0, 1_000_000),
};

export const LOGGING_SYNTAX: Record<string, Check> = {
  v: format('a level of 0 or more, such as 2', (text) => /^\d{1,9}$/.test(text)),
  vmodule: each(orEmpty(matching(/^[^=]+=\d{1,9}$/, 'pattern=level pairs, such as reflector=4'))),
  'log-json-info-buffer-size': QUANTITY,
  'log-text-info-buffer-size': QUANTITY,
};

const VMODULE = each(
  fields({ 'filePattern!': matching(/^[^=,]+$/, 'a pattern without "=" and ","') }),
);

export const LOGGING_VALUES: Record<string, Check> = {
  'logging.format': oneOf('text', 'json'),
  'logging.verbosity': integer(0, 2 ** 31 - 1),
  'logging.flushFrequency': all(
    PERIOD,
    when((_, value) => value.number, COUNT),
  ),
  'logging.vmodule': VMODULE,
};

const LOGGING_OPTIONS = Object.values(LOGGING_FIELDS).filter((field) =>
  field.startsWith('logging.options'),
);

export function checkLogging(settings: SettingConstraints): void {
  // The kubelet resets splitStream from its config file as it reads its flags again.
  const counts = (field: string): boolean =>
    settings.program.name !== 'kubelet' ||
    !field.endsWith('splitStream') ||
    settings.get(field) instanceof FlagValue;
  settings.needsGate('LoggingAlphaOptions', ...LOGGING_OPTIONS.filter(counts));
  if (settings.text('logging.format') === 'json') {
    settings.needsGate('LoggingBetaOptions', 'logging.format');
    settings.excludes('logging.vmodule', 'logging.format');
  }
}

const METRIC_LABELS = 'metric,label=values pairs, each in double quotes';
const HEADERS = each(NOT_EMPTY);

const EMULATED_VERSION = each(
  format(
    'a minor from three before the one that runs up to that one, and not below 1.31',
    (text, { cluster }) => {
      const minor = Number(/^(?:kube ?= ?)?v?1\.(\d+)(?:\.0)?$/.exec(text.trim())?.[1]);
      const running = cluster.version?.minor ?? minor;
      return minor <= running && minor >= Math.min(running - 1, Math.max(running - 3, 31));
    },
  ),
);

/** The API server, the controller-manager and the scheduler serve HTTPS in the same way. */
export const SERVER_VALUES: Record<string, Check> = {
  ...LOGGING_VALUES,
  'secure-port': PORT_OR_OFF,
  'tls-cipher-suites': each(CIPHER_SUITE),
  'tls-min-version': TLS_VERSION,
  'tls-sni-cert-key': matching(
    /^\/[^,:]+,\s*\/[^,:]+(:.+)?$/,
    'two absolute paths and optional names, as in /a.crt,/a.key:a.example.com',
  ),
  'requestheader-allowed-names': HEADERS,
  'requestheader-extra-headers-prefix': HEADERS,
  'requestheader-group-headers': HEADERS,
  'requestheader-username-headers': HEADERS,
  'requestheader-uid-headers': orEmpty(
    matching(/(^|,)x-remote-uid(,|$)/i, 'a list that has X-Remote-Uid'),
  ),
  'show-hidden-metrics-for-version': HIDDEN_METRICS_VERSION,
  'allow-metric-labels': all(matching(/=/, METRIC_LABELS), (flag, scope) => {
    const keys = (flag.text?.match(/=/g)?.length === 1 ? [flag] : flag.items).map(
      ({ text }) => text?.split('=')[0],
    );
    if (!keys.every((key) => /^"?[a-z_:][\w:]*,[a-z_]\w*$/i.test(key ?? ''))) {
      scope.refuse(flag, METRIC_LABELS);
    }
  }),
  'emulated-version': EMULATED_VERSION,
};

export function checkServer(settings: SettingConstraints): void {
  checkLogging(settings);
  settings.together('tls-cert-file', 'tls-private-key-file');
  settings.needsGate('RemoteRequestHeaderUID', 'requestheader-uid-headers');
  if (!settings.has('disable-http2-serving')) {
    checkHttp2Suites(settings, 'tls-cipher-suites', 'tls-min-version');
  }
}

/** The controller-manager and the scheduler are clients of the API server too, and elect a leader. */
export const LEADER_VALUES: Record<string, Check> = {
  ...SERVER_VALUES,
  'leaderElection.leaseDuration': PERIOD,
  'leaderElection.renewDeadline': PERIOD,
  'leaderElection.retryPeriod': PERIOD,
  'leaderElection.resourceLock': since(28, oneOf('leases')),
  'authorization-always-allow-paths': each(
    matching(/^[^*]*\*?$/, 'paths with "*" only at the end'),
  ),
  master: orEmpty(
    format('the URL of the API server', (text) => {
      // Only a URL with a scheme may have a path.
      const url = parseUrl(text.includes('://') ? text : `//${text}`);
      return url?.host && (url.scheme !== '' || url.path.length <= 1);
    }),
  ),
};

export function isLeaderSettingInactive(name: string, settings: ProgramSettings): boolean {
  return name.startsWith('leaderElection.') && !settings.has('leaderElection.leaderElect');
}

export function checkLeader(settings: SettingConstraints): void {
  checkServer(settings);
  if (settings.has('leaderElection.leaderElect')) {
    settings.below('leaderElection.renewDeadline', 'leaderElection.leaseDuration');
    settings.compare(
      'leaderElection.renewDeadline',
      'more than 1.2 times',
      'leaderElection.retryPeriod',
      (deadline, retry) => deadline > 1.2 * retry,
    );
  }
}
