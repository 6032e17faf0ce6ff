// The shape of a KubeSchedulerConfiguration. Its ranges are with the scheduler's flags.
import { OLDEST_MINOR, SCHEDULER_APIS } from '../../../upstream/minors';
import { all, Check, distinct, each, fields, oneOf, onlyFields } from '../check';
import { ANYTHING, BOOLEAN, DURATION, integer, INTEGER, NUMBER, PERCENT, TEXT } from '../formats';

const PLUGIN = oneOf(
  ...`* AzureDiskLimits CinderLimits DefaultBinder DefaultPreemption DynamicResources EBSLimits GangScheduling
    GCEPDLimits ImageLocality InterPodAffinity NodeAffinity NodeDeclaredFeatures NodeName NodePorts
    NodeResourcesBalancedAllocation NodeResourcesFit NodeUnschedulable NodeVolumeLimits PodTopologySpread
    PrioritySort SchedulingGates SelectorSpread TaintToleration VolumeBinding VolumeRestrictions VolumeZone`.split(
    /\s+/,
  ),
);
/** A scheduler from another image, or of a later minor, has other plugins. */
const BUILT_IN_PLUGIN: Check = (name, scope) =>
  PLUGIN(name, scope.with({ severity: 'warning' }, 'the stock kube-scheduler exits at start-up'));
const PLUGIN_SET = onlyFields({
  enabled: each(onlyFields({ 'name!': BUILT_IN_PLUGIN, weight: INTEGER })),
  disabled: each(onlyFields({ name: TEXT, weight: INTEGER })),
});

const FIT_ARGS = onlyFields({
  apiVersion: TEXT,
  kind: TEXT,
  ignoredResources: each(TEXT),
  ignoredResourceGroups: each(TEXT),
  scoringStrategy: onlyFields({
    'type!': oneOf('LeastAllocated', 'MostAllocated', 'RequestedToCapacityRatio'),
    resources: each(onlyFields({ name: TEXT, weight: integer(0, 100) })),
    requestedToCapacityRatio: onlyFields({
      'shape!': each(onlyFields({ utilization: PERCENT, score: integer(0, 10) })),
    }),
  }),
});

const ARGS = new Map<string | undefined, Check>([
  ['NodeResourcesFit', FIT_ARGS],
  ['InterPodAffinity', fields({ hardPodAffinityWeight: PERCENT })],
  [
    'DefaultPreemption',
    fields({ minCandidateNodesPercentage: PERCENT, minCandidateNodesAbsolute: integer(0) }),
  ],
  ['PodTopologySpread', fields({ defaultingType: oneOf('', 'System', 'List') })],
  ['VolumeBinding', fields({ bindTimeoutSeconds: integer(0) })],
]);

const PLUGIN_CONFIG = onlyFields({ name: TEXT, args: ANYTHING }, (config, scope) => {
  if (config.get('args').exists) {
    ARGS.get(config.get('name').string)?.(config.get('args'), scope);
  }
});

const PROFILE = onlyFields({
  schedulerName: TEXT,
  percentageOfNodesToScore: PERCENT,
  plugins: (points, scope) =>
    points.entries.forEach((point) => point.exists && PLUGIN_SET(point, scope)),
  pluginConfig: all(each(PLUGIN_CONFIG), distinct('name')),
});

const API_VERSION: Check = (value, scope) => {
  const versions = [...SCHEDULER_APIS]
    .filter(([, goneIn]) => goneIn > OLDEST_MINOR && !scope.since(goneIn))
    .map(([version]) => version);
  oneOf(...versions.map((version) => `kubescheduler.config.k8s.io/${version}`))(value, scope);
};

export const SCHEDULER_CONFIG = onlyFields({
  'apiVersion!': API_VERSION,
  'kind!': oneOf('KubeSchedulerConfiguration'),
  clientConnection: onlyFields({
    kubeconfig: TEXT,
    acceptContentTypes: TEXT,
    contentType: TEXT,
    qps: NUMBER,
    burst: INTEGER,
  }),
  delayCacheUntilActive: BOOLEAN,
  enableContentionProfiling: BOOLEAN,
  enableProfiling: BOOLEAN,
  extenders: each(fields({ urlPrefix: TEXT, httpTimeout: DURATION, weight: INTEGER })),
  leaderElection: onlyFields({
    leaderElect: BOOLEAN,
    leaseDuration: DURATION,
    renewDeadline: DURATION,
    retryPeriod: DURATION,
    resourceLock: TEXT,
    resourceName: TEXT,
    resourceNamespace: TEXT,
  }),
  parallelism: INTEGER,
  percentageOfNodesToScore: INTEGER,
  podInitialBackoffSeconds: INTEGER,
  podMaxBackoffSeconds: INTEGER,
  profiles: all(each(PROFILE), distinct('schedulerName'), (profiles, scope) => {
    if (profiles.items.length > 1) {
      each(fields({ 'schedulerName!': TEXT }))(profiles, scope);
    }
  }),
});
