import { DEFAULT_NODE_PORTS } from './defaults';
import { KubernetesProgram } from './tables';

/** How a program's flags and config fields relate. A setting's name is its field's path, or else its flag. */
export interface SettingFacts {
  /** The config field that each flag stands for. */
  readonly fields?: Record<string, string>;
  /** Fields in which 0 or "" means just that. In the others it asks for the default. */
  readonly keepsZero?: readonly string[];
  /** What holds for settings that the files leave out. */
  readonly defaults?: Record<string, string>;
  /** What kubeadm sets unless the files do. Where only its presence matters, the value is `set`. */
  readonly fromKubeadm?: Record<string, string>;
}

export const LOGGING_FIELDS = {
  v: 'logging.verbosity',
  vmodule: 'logging.vmodule',
  'logging-format': 'logging.format',
  'log-flush-frequency': 'logging.flushFrequency',
  'log-json-split-stream': 'logging.options.json.splitStream',
  'log-text-split-stream': 'logging.options.text.splitStream',
  'log-json-info-buffer-size': 'logging.options.json.infoBufferSize',
  'log-text-info-buffer-size': 'logging.options.text.infoBufferSize',
};

const LEADER_ELECTION = {
  fields: {
    ...LOGGING_FIELDS,
    'leader-elect': 'leaderElection.leaderElect',
    'leader-elect-lease-duration': 'leaderElection.leaseDuration',
    'leader-elect-renew-deadline': 'leaderElection.renewDeadline',
    'leader-elect-retry-period': 'leaderElection.retryPeriod',
    'leader-elect-resource-lock': 'leaderElection.resourceLock',
    'leader-elect-resource-name': 'leaderElection.resourceName',
    'leader-elect-resource-namespace': 'leaderElection.resourceNamespace',
    'kube-api-burst': 'clientConnection.burst',
    'kube-api-qps': 'clientConnection.qps',
    'kube-api-content-type': 'clientConnection.contentType',
  },
  defaults: {
    'leaderElection.leaderElect': 'true',
    'leaderElection.leaseDuration': '15s',
    'leaderElection.renewDeadline': '10s',
    'leaderElection.retryPeriod': '2s',
  },
};

/** Flags whose field has the same name in camel case. */
const KUBELET_FLAGS_NAMED_AS_FIELDS =
  `address allowed-unsafe-sysctls cgroup-driver cgroup-root cluster-domain container-log-max-files
  container-log-max-size container-runtime-endpoint cpu-manager-policy cpu-manager-policy-options
  enable-debugging-handlers enable-server enforce-node-allocatable event-burst eviction-hard
  eviction-minimum-reclaim eviction-soft eviction-soft-grace-period fail-swap-on hairpin-mode
  healthz-bind-address healthz-port image-service-endpoint kube-reserved kube-reserved-cgroup
  kubelet-cgroups max-open-files max-pods memory-manager-policy node-status-max-images
  node-status-update-frequency oom-score-adj pods-per-core port protect-kernel-defaults
  qos-reserved read-only-port register-node register-with-taints registry-burst reserved-memory
  resolv-conf runtime-request-timeout seccomp-default serialize-image-pulls sync-frequency
  system-cgroups system-reserved system-reserved-cgroup tls-cert-file tls-cipher-suites
  tls-min-version tls-private-key-file topology-manager-policy topology-manager-policy-options
  topology-manager-scope`.split(/\s+/);

const KUBELET_FIELDS: Record<string, string> = {
  ...Object.fromEntries(
    KUBELET_FLAGS_NAMED_AS_FIELDS.map((flag) => [
      flag,
      flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()),
    ]),
  ),
  ...LOGGING_FIELDS,
  'anonymous-auth': 'authentication.anonymous.enabled',
  'authentication-token-webhook': 'authentication.webhook.enabled',
  'authorization-mode': 'authorization.mode',
  'client-ca-file': 'authentication.x509.clientCAFile',
  'make-iptables-util-chains': 'makeIPTablesUtilChains',
  'pod-manifest-path': 'staticPodPath',
  'rotate-certificates': 'rotateCertificates',
  'cgroups-per-qos': 'cgroupsPerQOS',
  'fail-cgroupv1': 'failCgroupV1',
  'cluster-dns': 'clusterDNS',
  'cpu-cfs-quota-period': 'cpuCFSQuotaPeriod',
  'event-qps': 'eventRecordQPS',
  'image-gc-high-threshold': 'imageGCHighThresholdPercent',
  'image-gc-low-threshold': 'imageGCLowThresholdPercent',
  'kube-api-burst': 'kubeAPIBurst',
  'kube-api-content-type': 'contentType',
  'kube-api-qps': 'kubeAPIQPS',
  'minimum-image-ttl-duration': 'imageMinimumGCAge',
  'provider-id': 'providerID',
  'registry-qps': 'registryPullQPS',
  'reserved-cpus': 'reservedSystemCPUs',
  'rotate-server-certificates': 'serverTLSBootstrap',
  runonce: 'runOnce',
};

export const SETTING_FACTS: Record<KubernetesProgram | 'etcd', SettingFacts> = {
  'kube-apiserver': {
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
      'service-node-port-range': DEFAULT_NODE_PORTS,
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
  },
  'kube-controller-manager': {
    ...LEADER_ELECTION,
    fromKubeadm: { 'cluster-signing-cert-file': 'set', 'cluster-signing-key-file': 'set' },
  },
  'kube-scheduler': {
    fields: LEADER_ELECTION.fields,
    keepsZero: ['parallelism', 'podInitialBackoffSeconds', 'podMaxBackoffSeconds'],
    defaults: {
      ...LEADER_ELECTION.defaults,
      podInitialBackoffSeconds: '1',
      podMaxBackoffSeconds: '10',
    },
  },
  etcd: {
    defaults: { 'heartbeat-interval': '100', 'election-timeout': '1000' },
    fromKubeadm: {
      'advertise-client-urls': 'set',
      'listen-client-urls': 'set',
      'initial-cluster': 'set',
      'cert-file': 'set',
      'key-file': 'set',
      'peer-cert-file': 'set',
      'peer-key-file': 'set',
    },
  },
  kubelet: {
    fields: KUBELET_FIELDS,
    keepsZero: [
      'containerLogMaxFiles',
      'containerLogMaxWorkers',
      'containerLogMonitorInterval',
      'cpuCFSQuotaPeriod',
      'crashLoopBackOff.maxContainerRestartPeriod',
      'healthzPort',
      'imageGCHighThresholdPercent',
      'imageGCLowThresholdPercent',
      'maxParallelImagePulls',
      'memoryThrottlingFactor',
      'userNamespaces.idsPerPod',
    ],
    defaults: {
      cgroupsPerQOS: 'true',
      enableSystemLogHandler: 'true',
      enforceNodeAllocatable: 'pods',
      imageGCHighThresholdPercent: '85',
      imageGCLowThresholdPercent: '80',
      imageMinimumGCAge: '2m',
      shutdownGracePeriod: '0s',
    },
  },
  'kube-proxy': {
    fields: {
      ...LOGGING_FIELDS,
      'bind-address': 'bindAddress',
      'cluster-cidr': 'clusterCIDR',
      'config-sync-period': 'configSyncPeriod',
      'conntrack-max-per-core': 'conntrack.maxPerCore',
      'conntrack-min': 'conntrack.min',
      'conntrack-tcp-timeout-close-wait': 'conntrack.tcpCloseWaitTimeout',
      'conntrack-tcp-timeout-established': 'conntrack.tcpEstablishedTimeout',
      'conntrack-udp-timeout': 'conntrack.udpTimeout',
      'conntrack-udp-timeout-stream': 'conntrack.udpStreamTimeout',
      'detect-local-mode': 'detectLocalMode',
      'healthz-bind-address': 'healthzBindAddress',
      'iptables-masquerade-bit': 'iptables.masqueradeBit',
      'iptables-min-sync-period': 'iptables.minSyncPeriod',
      'iptables-sync-period': 'iptables.syncPeriod',
      'ipvs-exclude-cidrs': 'ipvs.excludeCIDRs',
      'ipvs-min-sync-period': 'ipvs.minSyncPeriod',
      'ipvs-scheduler': 'ipvs.scheduler',
      'ipvs-strict-arp': 'ipvs.strictARP',
      'ipvs-sync-period': 'ipvs.syncPeriod',
      'ipvs-tcp-timeout': 'ipvs.tcpTimeout',
      'ipvs-tcpfin-timeout': 'ipvs.tcpFinTimeout',
      'ipvs-udp-timeout': 'ipvs.udpTimeout',
      'kube-api-burst': 'clientConnection.burst',
      'kube-api-content-type': 'clientConnection.contentType',
      'metrics-bind-address': 'metricsBindAddress',
      'nodeport-addresses': 'nodePortAddresses',
      'oom-score-adj': 'oomScoreAdj',
      'pod-bridge-interface': 'detectLocal.bridgeInterface',
      'pod-interface-name-prefix': 'detectLocal.interfaceNamePrefix',
      'proxy-mode': 'mode',
      'show-hidden-metrics-for-version': 'showHiddenMetricsForVersion',
    },
    defaults: {
      'iptables.syncPeriod': '30s',
      'iptables.minSyncPeriod': '1s',
      'ipvs.syncPeriod': '30s',
      'nftables.syncPeriod': '30s',
      'nftables.minSyncPeriod': '1s',
    },
  },
};
