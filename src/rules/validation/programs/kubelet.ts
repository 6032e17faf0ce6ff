import { isSubdomain } from '../../../core/names';
import { FlagValue, goBoolean } from '../../../model/flags';
import { parseUrl } from '../../../upstream/go';
import {
  all,
  Check,
  each,
  fields,
  format,
  oneOf,
  orEmpty,
  secret,
  since,
  withConsequence,
} from '../check';
import { StartupChecks } from '../constraints';
import {
  ANYTHING,
  COUNT,
  DELAY,
  DISTINCT_TAINTS,
  duration,
  integer,
  IP,
  isIp,
  isUnreachable,
  LABEL_KEY,
  LABEL_VALUE,
  matching,
  NODE_NAME_LENGTH,
  NOT_EMPTY,
  number,
  PADDED_IP,
  PERCENT,
  PERIOD,
  PORT_NUMBER,
  PORT_OR_OFF,
  POSITIVE,
  QUANTITY,
  TAINT_EFFECT,
  TAINT_EFFECTS,
} from '../formats';
import { checkCombinations, checkRuntimeCombinations } from './kubelet-combinations';
import { RESERVED_MEMORY_FLAG, RESOURCE_VALUES } from './kubelet-resources';
import {
  CIPHER_SUITE,
  CONTENT_TYPE,
  HIDDEN_METRICS_VERSION,
  LOGGING_SYNTAX,
  LOGGING_VALUES,
  TLS_VERSION,
  TRACING,
} from './shared';

const TAINT = fields({
  'key!': LABEL_KEY,
  value: LABEL_VALUE,
  effect: orEmpty(TAINT_EFFECT),
  timeAdded: format('no timeAdded', () => false),
});

const TAINT_FLAG = each((item, scope) => {
  const [, key, value = '', effect] =
    /^([^=:]*)(?:=([^=:]*))?:([^:]*)$/.exec(item.text ?? '') ?? [];
  if (TAINT_EFFECTS.includes(effect)) {
    LABEL_KEY((item as FlagValue).part(key), scope);
    LABEL_VALUE((item as FlagValue).part(value), scope);
  } else {
    scope.refuse(item, `key=value:effect, with an effect of ${TAINT_EFFECTS.join(', ')}`);
  }
});

const NODE_IP = orEmpty(
  format('one IP address, or one of each family with a comma between them', (text) => {
    const addresses = text
      .split(',')
      .map((address) => address.trim())
      .filter(isIp);
    const families = new Set(addresses.map((address) => address.includes(':')));
    return (
      families.size === addresses.length &&
      !(addresses.length === 2 && addresses.some((address) => /^(0\.0\.0\.0|::)$/.test(address)))
    );
  }),
);

const SOCKET = format(
  'a socket such as unix:///run/containerd/containerd.sock',
  (text) => /^($|\/|(unix|npipe):\/\/)/i.test(text) && parseUrl(text),
);
const SYSCTL = matching(
  /^(kernel[./](shm|msg|sem|domainname|hostname)[a-z_]*\*?|(net|fs[./]mqueue|user)[./]([a-z0-9][\w./-]*)?\*?)$/,
  'a sysctl that each pod has to itself: kernel.shm*, kernel.msg*, kernel.sem, fs.mqueue.* or net.*',
);
const GRACE_PERIOD = duration(
  'of 0s, or of 1s or more',
  (seconds) => seconds === 0 || seconds >= 1,
);
const SWAP_BEHAVIOR: Check = (value, scope) =>
  oneOf(
    'LimitedSwap',
    ...(scope.before(30) ? [] : ['NoSwap']),
    ...(scope.since(30) ? [] : ['UnlimitedSwap']),
  )(value, scope);

export const KUBELET: StartupChecks = {
  syntax: {
    ...LOGGING_SYNTAX,
    'manifest-url-header': secret(each(orEmpty(matching(/:/, 'name:value pairs')))),
    'node-labels': ANYTHING,
    'register-with-taints': TAINT_FLAG,
    'reserved-memory': RESERVED_MEMORY_FLAG,
  },
  values: {
    ...LOGGING_VALUES,
    ...RESOURCE_VALUES,
    allowedUnsafeSysctls: each(SYSCTL),
    'authorization.mode': oneOf('Webhook', 'AlwaysAllow'),
    configMapAndSecretChangeDetectionStrategy: oneOf('Watch', 'Cache', 'Get'),
    containerLogMaxFiles: integer(2),
    containerLogMaxSize: QUANTITY,
    containerLogMaxWorkers: POSITIVE,
    containerLogMonitorInterval: duration('of 3s or more', (seconds) => seconds >= 3),
    containerRuntimeEndpoint: all(NOT_EMPTY, SOCKET),
    cpuCFSQuotaPeriod: duration('from 1ms to 1s', (seconds) => seconds >= 0.001 && seconds <= 1),
    'crashLoopBackOff.maxContainerRestartPeriod': duration(
      'from 1s to 300s',
      (seconds) => seconds >= 1 && seconds <= 300,
    ),
    eventBurst: COUNT,
    eventRecordQPS: COUNT,
    hairpinMode: oneOf('promiscuous-bridge', 'hairpin-veth', 'none'),
    healthzPort: PORT_OR_OFF,
    imageGCHighThresholdPercent: PERCENT,
    imageGCLowThresholdPercent: PERCENT,
    imageMaximumGCAge: DELAY,
    imageMinimumGCAge: since(35, DELAY),
    imagePullCredentialsVerificationPolicy: oneOf(
      'NeverVerify',
      'NeverVerifyPreloadedImages',
      'NeverVerifyAllowlistedImages',
      'AlwaysVerify',
    ),
    imageServiceEndpoint: SOCKET,
    iptablesDropBit: integer(0, 31),
    iptablesMasqueradeBit: integer(0, 31),
    kubeAPIBurst: COUNT,
    kubeAPIQPS: COUNT,
    maxOpenFiles: COUNT,
    maxParallelImagePulls: POSITIVE,
    maxPods: COUNT,
    'memorySwap.swapBehavior': SWAP_BEHAVIOR,
    memoryThrottlingFactor: number(
      'a number above 0 and up to 1',
      (factor) => factor > 0 && factor <= 1,
    ),
    'minimum-container-ttl-duration': DELAY,
    'node-ip': NODE_IP,
    nodeLeaseDurationSeconds: POSITIVE,
    nodeStatusMaxImages: integer(-1),
    oomScoreAdj: integer(-1000, 1000),
    podLogsDir: matching(
      /^[ -.0-~][ -~]*$|^(\/(?!\.\.?(\/|$))[ -.0-~]+)+\/?$/,
      'a path in ASCII, with no "." or ".." parts',
    ),
    podsPerCore: COUNT,
    port: PORT_NUMBER,
    readOnlyPort: PORT_OR_OFF,
    registerWithTaints: each(TAINT),
    registryBurst: COUNT,
    registryPullQPS: COUNT,
    'root-dir': NOT_EMPTY,
    runtimeRequestTimeout: PERIOD,
    runOnce: since(
      32,
      format('false: this mode has been removed', (text) => !goBoolean(text), 'boolean'),
    ),
    showHiddenMetricsForVersion: HIDDEN_METRICS_VERSION,
    shutdownGracePeriod: GRACE_PERIOD,
    shutdownGracePeriodCriticalPods: GRACE_PERIOD,
    syncFrequency: PERIOD,
    tlsCipherSuites: each(CIPHER_SUITE),
    tlsMinVersion: TLS_VERSION,
    tracing: fields(TRACING),
    'userNamespaces.idsPerPod': number(
      'a multiple of 65536 below 2^32',
      (ids) => ids > 0 && ids % 65536 === 0 && ids < 2 ** 32,
    ),
  },
  runtimeChecks: {
    address: withConsequence('the kubelet cannot serve logs and exec', orEmpty(IP)),
    cgroupDriver: withConsequence(
      'the kubelet falls back on cgroupfs',
      oneOf('systemd', 'cgroupfs'),
    ),
    clusterDNS: withConsequence('pods are not given that DNS server', each(IP)),
    contentType: CONTENT_TYPE,
    resolvConf: withConsequence(
      'CoreDNS forwards to itself and exits',
      format('/run/systemd/resolve/resolv.conf', (text) => !text.endsWith('/stub-resolv.conf')),
      'warning',
    ),
    'hostname-override': withConsequence(
      'the API server refuses the node',
      all(
        orEmpty(format('a DNS name', (text) => isSubdomain(text.trim().toLowerCase()))),
        NODE_NAME_LENGTH,
      ),
    ),
    'node-ip': all(
      withConsequence('the kubelet ignores it and picks another address', each(PADDED_IP)),
      withConsequence(
        'the kubelet refuses it, and the Node has no address',
        each(
          format(
            'an address at which other machines reach this one',
            (text) => !isUnreachable(text.trim()),
          ),
        ),
      ),
    ),
    registerWithTaints: withConsequence(
      'the API server refuses the node',
      all(
        DISTINCT_TAINTS,
        each((taint, scope) => {
          if (taint.data && !taint.get('effect').raw) {
            scope.fail(
              taint,
              `${taint.field} has no effect`,
              `Give it one of ${TAINT_EFFECTS.join(', ')}.`,
            );
          }
        }),
      ),
    ),
  },
  isInactive(name, settings) {
    const noTopology = (settings.text('topologyManagerPolicy') ?? 'none') === 'none';
    return name === 'topologyManagerPolicyOptions' && noTopology;
  },
  combinations: checkCombinations,
  runtimeCombinations: checkRuntimeCombinations,
};
