// What kubeadm and the API server fill in. test/real checks these against the real programs.
import { ownValue } from '../../core/collections';
import { Data, isData, nonEmpty } from '../../core/data';
import { DEFAULT_PATH, DNS_DOMAIN, PORT } from '../../upstream/defaults';
import { KUBERNETES_REGISTRY } from '../../upstream/images';
import { isSame } from './diff';

const zeroDurations = (...fields: string[]): Data =>
  Object.fromEntries(fields.map((field) => [field, '0s']));

const LOGGING = {
  flushFrequency: 0,
  verbosity: 0,
  options: { json: { infoBufferSize: '0' }, text: { infoBufferSize: '0' } },
};

export const NODE_DEFAULTS = {
  dryRun: false,
  caCertPath: DEFAULT_PATH.caCertificate,
  localAPIEndpoint: { advertiseAddress: '0.0.0.0', bindPort: PORT.apiServer },
  nodeRegistration: { imagePullPolicy: 'IfNotPresent', imagePullSerial: true },
  discovery: { bootstrapToken: { unsafeSkipCAVerification: false } },
  timeouts: {
    controlPlaneComponentHealthCheck: '4m',
    discovery: '5m',
    etcdAPICall: '2m',
    kubeletHealthCheck: '4m',
    kubernetesAPICall: '1m',
    tlsBootstrap: '5m',
    upgradeManifests: '5m',
  },
};

export const TOKEN_DEFAULTS = {
  ttl: '24h',
  groups: ['system:bootstrappers:kubeadm:default-node-token'],
  usages: ['signing', 'authentication'],
};

export const CLUSTER_DEFAULTS = {
  apiServer: { timeoutForControlPlane: '4m' },
  caCertificateValidityPeriod: '87600h',
  certificateValidityPeriod: '8760h',
  certificatesDir: DEFAULT_PATH.pki,
  dns: { disabled: false },
  encryptionAlgorithm: 'RSA-2048',
  etcd: { local: { dataDir: DEFAULT_PATH.etcdData } },
  imageRepository: KUBERNETES_REGISTRY,
  networking: { dnsDomain: DNS_DOMAIN },
  proxy: { disabled: false },
};

export function kubeletDefaults(dnsAddress: string, dnsDomain: string, pki: string): Data {
  return {
    authentication: {
      anonymous: { enabled: false },
      webhook: { cacheTTL: '0s', enabled: true },
      x509: { clientCAFile: `${pki}/ca.crt` },
    },
    authorization: {
      mode: 'Webhook',
      webhook: zeroDurations('cacheAuthorizedTTL', 'cacheUnauthorizedTTL'),
    },
    cgroupDriver: 'systemd',
    clusterDNS: [dnsAddress],
    clusterDomain: dnsDomain,
    healthzBindAddress: '127.0.0.1',
    healthzPort: PORT.kubeletHealth,
    logging: LOGGING,
    rotateCertificates: true,
    staticPodPath: DEFAULT_PATH.staticPods,
    ...zeroDurations(
      ...['cpuManagerReconcilePeriod', 'evictionPressureTransitionPeriod', 'fileCheckFrequency'],
      ...['httpCheckFrequency', 'imageMaximumGCAge', 'imageMinimumGCAge', 'syncFrequency'],
      ...['nodeStatusReportFrequency', 'nodeStatusUpdateFrequency', 'runtimeRequestTimeout'],
      ...['shutdownGracePeriod', 'shutdownGracePeriodCriticalPods', 'volumeStatsAggPeriod'],
      'streamingConnectionIdleTimeout',
    ),
  };
}

const SYNC = zeroDurations('minSyncPeriod', 'syncPeriod');

export const PROXY_DEFAULTS = {
  bindAddressHardFail: false,
  clientConnection: {
    burst: 0,
    kubeconfig: `${DEFAULT_PATH.kubeProxyConfig}/kubeconfig.conf`,
    qps: 0,
  },
  configSyncPeriod: '0s',
  conntrack: { tcpBeLiberal: false, ...zeroDurations('udpStreamTimeout', 'udpTimeout') },
  enableProfiling: false,
  iptables: { masqueradeAll: false, ...SYNC },
  ipvs: {
    strictARP: false,
    ...SYNC,
    ...zeroDurations('tcpFinTimeout', 'tcpTimeout', 'udpTimeout'),
  },
  logging: LOGGING,
  nftables: { masqueradeAll: false, ...SYNC },
  winkernel: { enableDSR: false, forwardHealthCheckVip: false },
};

/** A list of one mapping stands for each item of a list. */
export const DAEMON_SET_DEFAULTS = {
  revisionHistoryLimit: 10,
  updateStrategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
  template: {
    metadata: { creationTimestamp: null },
    spec: {
      containers: [
        {
          env: [{ valueFrom: { fieldRef: { apiVersion: 'v1' } } }],
          resources: {},
          terminationMessagePath: '/dev/termination-log',
          terminationMessagePolicy: 'File',
          volumeMounts: [{ readOnly: false }],
        },
      ],
      dnsPolicy: 'ClusterFirst',
      restartPolicy: 'Always',
      schedulerName: 'default-scheduler',
      securityContext: {},
      terminationGracePeriodSeconds: 30,
      volumes: [{ configMap: { defaultMode: 0o644 }, hostPath: { type: '' } }],
    },
  },
};

/** A copy without the values that equal their defaults, and without the mappings that this empties. */
export function withoutDefaults<T extends object>(data: T, defaults: object): T {
  const entries = Object.entries(data).map(([key, value]) => {
    const usual = ownValue(defaults as Data, key);
    if (isData(value) && isData(usual)) {
      return [key, nonEmpty(withoutDefaults(value, usual))];
    }
    if (Array.isArray(value) && Array.isArray(usual) && isData(usual[0])) {
      return [key, value.map((item) => (isData(item) ? withoutDefaults(item, usual[0]) : item))];
    }
    return [key, isSame(shortened(value), usual) ? undefined : value];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Go writes 24h as 24h0m0s. */
function shortened(value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/(?<=\dh)0m0s$|(?<=\dm)0s$/, '') : value;
}
