import { tokenJoinerOf } from '../../nodes/token-join';
import { FlagValue } from '../../../model/flags';
import { Check, oneOf, orEmpty, since, withConsequence } from '../check';
import { SettingConstraints, StartupChecks } from '../constraints';
import { duration, integer, NOT_EMPTY, PERIOD, POSITIVE } from '../formats';
import {
  checkLeader,
  CONTENT_TYPE,
  isLeaderSettingInactive,
  LEADER_VALUES,
  LOGGING_SYNTAX,
} from './shared';

/** The names that `--controllers` had before 1.28, and still takes. */
const SHORT_NAMES = `attachdetach bootstrapsigner cloud-node-lifecycle clusterrole-aggregation cronjob
  csrapproving csrcleaner csrsigning daemonset deployment disruption endpoint endpointslice
  endpointslicemirroring ephemeral-volume garbagecollector horizontalpodautoscaling job
  legacy-service-account-token-cleaner namespace nodeipam nodelifecycle persistentvolume-binder
  persistentvolume-expander podgc pv-protection pvc-protection replicaset replicationcontroller
  resource-claim-controller resourcequota root-ca-cert-publisher route service serviceaccount
  serviceaccount-token statefulset storage-version-gc svm tokencleaner ttl ttl-after-finished`;

/** The full names, less their ending `-controller`, by the minor that brought them. */
const FULL_NAMES: Record<number, string> = {
  28: `bootstrap-signer certificatesigningrequest-approving certificatesigningrequest-cleaner
    certificatesigningrequest-signing cloud-node-lifecycle clusterrole-aggregation cronjob daemonset
    deployment disruption endpoints endpointslice endpointslice-mirroring ephemeral-volume
    garbage-collector horizontal-pod-autoscaler job legacy-serviceaccount-token-cleaner namespace
    node-ipam node-lifecycle node-route persistentvolume-attach-detach persistentvolume-binder
    persistentvolume-expander persistentvolume-protection persistentvolumeclaim-protection
    pod-garbage-collector replicaset replicationcontroller resourceclaim resourcequota
    root-ca-certificate-publisher service-lb serviceaccount serviceaccount-token statefulset
    storageversion-garbage-collector token-cleaner ttl-after-finished ttl
    validatingadmissionpolicy-status`,
  29: 'service-cidr taint-eviction',
  30: 'storage-version-migrator',
  32: 'kube-apiserver-serving-clustertrustbundle-publisher selinux-warning volumeattributesclass-protection',
  33: 'device-taint-eviction',
  34: 'podcertificaterequest-cleaner',
  36: 'podgroup-protection resourcepoolstatusrequest',
};
const NEWEST_LISTED = 36;

const CONTROLLERS: Check = (list, scope) => {
  const fullNames = Object.entries(FULL_NAMES)
    .filter(([minor]) => !scope.before(Number(minor)))
    .flatMap(([, names]) => names.split(/\s+/).map((name) => `${name}-controller`));
  const known = oneOf('*', ...SHORT_NAMES.split(/\s+/), ...fullNames);
  const mayBeNew = !scope.before(NEWEST_LISTED + 1);
  const itemScope = mayBeNew ? scope.with({ severity: 'warning' }) : scope;
  for (const item of list.items as FlagValue[]) {
    known(item.part(item.text?.replace(/^-/, '') ?? ''), itemScope);
  }
};

const SIGNERS = ['kube-apiserver-client', 'kubelet-client', 'kubelet-serving', 'legacy-unknown'];

/** By their short and their full name, with what fails without each. */
const VITAL_CONTROLLERS = [
  [
    'csrapproving',
    'certificatesigningrequest-approving',
    "a joining kubelet's request is never approved",
  ],
  ['csrsigning', 'certificatesigningrequest-signing', 'a joining kubelet gets no certificate'],
  ['serviceaccount', 'serviceaccount', 'no pod can be created in a new namespace'],
  ['root-ca-cert-publisher', 'root-ca-certificate-publisher', "no pod's token can be mounted"],
  ['daemonset', 'daemonset', 'kube-proxy and the CNI get no pods'],
];

function checkVitalControllers(settings: SettingConstraints): void {
  const list = settings.text('controllers') ? settings.list('controllers') : ['*'];
  for (const [short, full, consequence] of VITAL_CONTROLLERS) {
    const has = (sign: string): boolean =>
      list.includes(sign + short) || list.includes(`${sign}${full}-controller`);
    if (has('-') || !(list.includes('*') || has(''))) {
      const remedy =
        'Begin the list with *, and leave that controller on unless another does its work.';
      return settings.breaks('controllers', `leaves ${short} off`, consequence, remedy, 'warning');
    }
  }
}

export const CONTROLLER_MANAGER: StartupChecks = {
  syntax: LOGGING_SYNTAX,
  values: {
    ...LEADER_VALUES,
    'attach-detach-reconcile-sync-period': duration('of 1s or more', (seconds) => seconds >= 1),
    'cidr-allocator-type': since(31, oneOf('', 'RangeAllocator')),
    'concurrent-cron-job-syncs': POSITIVE,
    'concurrent-daemonset-syncs': POSITIVE,
    'concurrent-device-taint-eviction-syncs': POSITIVE,
    'concurrent-ephemeralvolume-syncs': POSITIVE,
    'concurrent-horizontal-pod-autoscaler-syncs': POSITIVE,
    'concurrent-job-syncs': POSITIVE,
    'concurrent-service-endpoint-syncs': integer(1, 50),
    'concurrent-statefulset-syncs': POSITIVE,
    'concurrent-validating-admission-policy-status-syncs': POSITIVE,
    controllers: CONTROLLERS,
    'max-endpoints-per-slice': integer(1, 1000),
    'mirroring-concurrent-service-endpoint-syncs': integer(1, 50),
    'mirroring-max-endpoints-per-subset': integer(1, 1000),
  },
  runtimeChecks: {
    'clientConnection.contentType': CONTENT_TYPE,
    'leaderElection.resourceName': withConsequence('it never becomes the leader', NOT_EMPTY),
    'leaderElection.resourceNamespace': withConsequence('it never becomes the leader', NOT_EMPTY),
    'node-monitor-period': withConsequence(
      'it checks the nodes without a pause',
      PERIOD,
      'warning',
    ),
    'node-monitor-grace-period': withConsequence(
      'healthy nodes are marked as not ready between their heartbeats',
      duration('above the 10s between heartbeats', (seconds) => seconds > 10),
      'warning',
    ),
    'cidr-allocator-type': withConsequence(
      'the controller-manager exits once it has become the leader',
      orEmpty(
        oneOf(
          'RangeAllocator',
          'CloudAllocator',
          'MultiCIDRRangeAllocator',
          'IPAMFromCluster',
          'IPAMFromCloud',
        ),
      ),
    ),
  },
  isInactive: isLeaderSettingInactive,
  runtimeCombinations(settings) {
    checkVitalControllers(settings);
    // The signer is off by default, so "*" does not include it.
    if (
      settings.text('controllers') &&
      !settings.list('controllers').some((name) => /^bootstrap-?signer/.test(name))
    ) {
      settings.breaks(
        'controllers',
        'lacks bootstrapsigner',
        'no node can join with a bootstrap token',
        'Begin the list with *,bootstrapsigner,tokencleaner.',
        tokenJoinerOf(settings.cluster) ? 'error' : 'warning',
      );
    }
    if (
      settings.program.startedBy === 'kubeadm' &&
      !settings.has('use-service-account-credentials')
    ) {
      settings.breaks(
        'use-service-account-credentials',
        'is false',
        'RBAC denies the controllers their work',
        'Remove the flag.',
      );
    }
  },
  combinations(settings) {
    checkLeader(settings);
    for (const signer of SIGNERS) {
      const [certificate, key] = ['cert', 'key'].map(
        (part) => `cluster-signing-${signer}-${part}-file`,
      );
      settings.together(certificate, key);
      settings.excludes(certificate, 'cluster-signing-cert-file', 'cluster-signing-key-file');
    }
  },
};
