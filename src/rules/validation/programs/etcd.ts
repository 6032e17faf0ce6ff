import { parseIp } from '../../../core/address';
import { parseDuration, parseUrl, Url } from '../../../upstream/go';
import { all, Check, each, format, oneOf, orEmpty, withConsequence } from '../check';
import { SettingConstraints, StartupChecks } from '../constraints';
import { integer, matching, PERIOD, POSITIVE } from '../formats';
import { checkHttp2Suites, CIPHER_SUITE } from './shared';

/** Flags that lost the prefix `experimental-` in 3.6, which takes either name but not both. */
const RENAMED = [
  'watch-progress-notify-interval',
  'corrupt-check-time',
  'compact-hash-check-time',
  'compaction-batch-limit',
  'compaction-sleep-interval',
  'warning-apply-duration',
  'warning-unary-request-duration',
  'peer-skip-client-san-verification',
  'memory-mlock',
  'downgrade-check-time',
  'bootstrap-defrag-threshold-megabytes',
  'enable-distributed-tracing',
  'snapshot-catchup-entries',
];

function etcdUrl(text: string): Url | undefined {
  const url = parseUrl(text.trim());
  const overTcp = /^https?$/.test(url?.scheme ?? '') && url?.port !== undefined && url.path === '';
  return overTcp || url?.scheme.match(/^unixs?$/) ? url : undefined;
}

const URL_FORM = 'with a scheme and a port, and no path';
const ADVERTISED = each(
  format(`URLs such as https://10.0.0.21:2379, ${URL_FORM}`, (text) => etcdUrl(text)?.host),
);
const LISTENED = each(
  format(`URLs of IP addresses, such as https://127.0.0.1:2379, ${URL_FORM}`, (text) => {
    const url = etcdUrl(text);
    return (
      url &&
      (url.scheme.startsWith('unix') ||
        url.host === 'localhost' ||
        (parseIp(url.host) && Number(url.port) <= 65535))
    );
  }),
);
const MEMBERS = each(
  format(
    `name=URL pairs, such as etcd-1=https://10.0.0.21:2380, ${URL_FORM}`,
    (text) => text === '' || etcdUrl(text.slice(text.indexOf('=') + 1 || text.length)),
  ),
);
const ORIGINS = format(
  `"*", or URLs such as https://ui.example.com:443, ${URL_FORM}`,
  (text) => text === '*' || text.split(',').every(etcdUrl),
);
const TLS_VERSION = oneOf('', 'TLS1.2', 'TLS1.3');

/** No shell stands between a pod and its command, and etcd splits a list at commas alone. */
const UNQUOTED = matching(/^[^"]*$/, 'names without quotes');

const ROTATION: Check = format('a JSON object, such as {"maxsize": 100}', (text) => {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
});

export const ETCD: StartupChecks = {
  syntax: {
    cors: ORIGINS,
    'discovery-fallback': oneOf('exit', 'proxy'),
    'initial-cluster-state': oneOf('new', 'existing'),
    'max-concurrent-streams': integer(0, 2 ** 32 - 1),
    proxy: oneOf('off', 'on', 'readonly'),
    'v2-deprecation': oneOf(
      'not-yet',
      'write-only',
      'write-only-drop-data',
      'write-only-skip-check',
      'gone',
    ),
  },
  values: {
    'advertise-client-urls': ADVERTISED,
    'auth-token': orEmpty(
      matching(
        /^(simple(,[^=,]*=[^=,]*)*|jwt(,[^=,]*=[^=,]*)+)$/,
        'simple, or jwt and its options, as in jwt,priv-key=/a.key,sign-method=RS256',
      ),
    ),
    'auto-compaction-mode': oneOf('', 'periodic', 'revision'),
    'auto-compaction-retention': orEmpty(
      format(
        'a number of hours or revisions, or a duration such as 30m',
        (text) => /^\+?\d+$/.test(text) || parseDuration(text) !== undefined,
      ),
    ),
    'cipher-suites': all(each(CIPHER_SUITE), UNQUOTED),
    'compact-hash-check-time': PERIOD,
    'election-timeout': integer(1, 50_000),
    'experimental-compact-hash-check-time': PERIOD,
    'heartbeat-interval': POSITIVE,
    'initial-advertise-peer-urls': ADVERTISED,
    'initial-cluster': MEMBERS,
    'listen-client-http-urls': LISTENED,
    'listen-client-urls': LISTENED,
    'listen-metrics-urls': LISTENED,
    'listen-peer-urls': LISTENED,
    'log-format': oneOf('', 'json', 'console'),
    'log-level': orEmpty(
      matching(
        /^(debug|info|warn|warning|error|dpanic|panic|fatal)$/i,
        'debug, info, warn, error, panic or fatal',
      ),
    ),
    'log-rotation-config-json': ROTATION,
    logger: oneOf('zap', 'capnslog'),
    'tls-max-version': TLS_VERSION,
    'tls-min-version': TLS_VERSION,
  },
  runtimeChecks: {
    'max-request-bytes': withConsequence(
      'the API server cannot store ordinary objects',
      integer(65_536),
      'warning',
    ),
    // A member that already has data ignores the flag.
    proxy: withConsequence(
      'a new member starts as a v2 proxy, which stores nothing and cannot serve Kubernetes',
      format('off', (text) => text !== 'on' && text !== 'readonly'),
      'warning',
    ),
    'quota-backend-bytes': withConsequence(
      'etcd soon refuses every write',
      format(
        'a number of bytes, such as 8589934592',
        (text) => !(Number(text) > 0 && Number(text) < 2 ** 24),
      ),
    ),
  },
  isInactive: (name, settings) =>
    name === 'log-rotation-config-json' && !settings.has('enable-log-rotation'),
  combinations(settings) {
    settings.compare(
      'election-timeout',
      'at least 5 times',
      'heartbeat-interval',
      (election, heartbeat) => election >= 5 * heartbeat,
    );
    settings.excludes('discovery', 'initial-cluster', 'discovery-srv');
    settings.excludes('discovery-srv', 'initial-cluster');
    settings.together('discovery-token', 'discovery-endpoints');
    settings.needs('listen-client-urls', 'advertise-client-urls');
    settings.needs(
      'experimental-enable-lease-checkpoint-persist',
      'experimental-enable-lease-checkpoint',
    );
    RENAMED.forEach((name) => settings.excludes(name, `experimental-${name}`));
    checkTls(settings);
    const outputs = settings.list('log-outputs');
    if (outputs.length > 1 && outputs.includes('default')) {
      settings.conflict(
        ['log-outputs'],
        '--log-outputs has "default" beside other targets',
        'Name stderr in its place.',
      );
    }
    if (
      settings.has('enable-log-rotation') &&
      outputs.filter((output) => !/^(default|stderr|stdout)$/.test(output)).length !== 1 &&
      !outputs.includes('default') &&
      outputs.length > 0
    ) {
      settings.conflict(
        ['enable-log-rotation'],
        '--enable-log-rotation needs exactly one file in --log-outputs',
        'Name one file there.',
      );
    }
  },
};

function checkTls(settings: SettingConstraints): void {
  for (const prefix of ['', 'peer-', 'peer-client-']) {
    settings.together(`${prefix}cert-file`, `${prefix}key-file`);
  }
  settings.excludes('peer-cert-allowed-cn', 'peer-cert-allowed-hostname');
  checkHttp2Suites(settings, 'cipher-suites', 'tls-min-version');
  if (settings.text('tls-min-version') === 'TLS1.3') {
    settings.excludes('cipher-suites', 'tls-min-version');
    if (settings.text('tls-max-version') === 'TLS1.2') {
      settings.conflict(
        ['tls-max-version'],
        '--tls-max-version is below --tls-min-version',
        'Leave --tls-max-version out.',
      );
    }
  }
}
