import { posix } from 'node:path';
import { hostPort } from '../../core/address';
import { unique } from '../../core/collections';
import { containerArgs, Flags } from '../../core/flags';
import { PORT, SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { EtcdRelease } from '../../upstream/etcd';
import { HostMount, podMounts } from '../../upstream/mount';
import { MemberCertificates } from './certificates';
import { EtcdMember } from './options';

export interface PodInput {
  readonly member: EtcdMember;
  readonly members: readonly EtcdMember[];
  readonly listenAddress: string;
  readonly state: string;
  readonly certificates: MemberCertificates;
  readonly release: EtcdRelease;
  readonly image: string;
  readonly dataDir: string;
  readonly metricsPort: number;
  readonly exposesMetrics: boolean;
  /** Tuning and the user's own, which win over the rest. */
  readonly flags: Flags;
}

const LOOPBACK = '127.0.0.1';

export function clientUrl({ address }: EtcdMember): string {
  return `https://${hostPort(address, PORT.etcdClient)}`;
}

function peerUrl({ address }: EtcdMember): string {
  return `https://${hostPort(address, PORT.etcdPeer)}`;
}

export function certificatePaths({ server, peer }: MemberCertificates): string[] {
  return unique([server, peer].flatMap((files) => [files.caFile, files.certFile, files.keyFile]));
}

/** The static pod of one member. The probes' timings are kubeadm's. */
export function etcdPod(input: PodInput): object {
  const { release, dataDir, metricsPort } = input;
  const probe = (path: string, periodSeconds: number, failureThreshold: number): object => ({
    httpGet: { host: LOOPBACK, port: metricsPort, path, scheme: 'HTTP' },
    periodSeconds,
    failureThreshold,
    timeoutSeconds: 15,
  });
  const { volumes, volumeMounts } = podMounts([
    { name: 'etcd-data', hostPath: dataDir, pathType: 'DirectoryOrCreate' },
    ...certificateMounts(input.certificates),
  ]);
  const container = {
    name: 'etcd',
    image: input.image,
    imagePullPolicy: 'IfNotPresent',
    command: ['etcd', ...containerArgs(memberFlags(input))],
    resources: { requests: { cpu: '100m', memory: '100Mi' } },
    startupProbe: probe(release.readinessPath, 10, 24),
    livenessProbe: probe(release.livenessPath, 10, 8),
    readinessProbe: probe(release.readinessPath, 1, 3),
    volumeMounts,
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: 'etcd',
      namespace: SYSTEM_NAMESPACE,
      labels: { component: 'etcd', tier: 'control-plane' },
    },
    spec: {
      hostNetwork: true,
      priority: 2000001000,
      priorityClassName: 'system-node-critical',
      securityContext: { seccompProfile: { type: 'RuntimeDefault' } },
      containers: [container],
      volumes,
    },
  };
}

function memberFlags(input: PodInput): Flags {
  const { member, listenAddress, metricsPort } = input;
  const { server, peer } = input.certificates;
  const isWildcard = ['0.0.0.0', '::'].includes(listenAddress);
  const withLoopback = isWildcard ? [listenAddress] : unique([LOOPBACK, listenAddress]);
  const urls = (scheme: string, addresses: string[], port: number): string =>
    addresses.map((address) => `${scheme}://${hostPort(address, port)}`).join(',');
  return {
    name: member.name,
    'data-dir': input.dataDir,
    'initial-cluster': input.members.map((each) => `${each.name}=${peerUrl(each)}`).join(','),
    'initial-cluster-state': input.state,
    'initial-advertise-peer-urls': peerUrl(member),
    'listen-peer-urls': urls('https', [listenAddress], PORT.etcdPeer),
    'advertise-client-urls': clientUrl(member),
    'listen-client-urls': urls('https', withLoopback, PORT.etcdClient),
    'listen-metrics-urls': urls(
      'http',
      input.exposesMetrics ? withLoopback : [LOOPBACK],
      metricsPort,
    ),
    'client-cert-auth': 'true',
    'trusted-ca-file': server.caFile,
    'cert-file': server.certFile,
    'key-file': server.keyFile,
    'peer-client-cert-auth': 'true',
    'peer-trusted-ca-file': peer.caFile,
    'peer-cert-file': peer.certFile,
    'peer-key-file': peer.keyFile,
    ...input.release.safetyFlags,
    ...input.flags,
  };
}

/** A folder shows files that were replaced, but one such as /etc would hide the image's own. */
function certificateMounts(certificates: MemberCertificates): HostMount[] {
  const paths = certificatePaths(certificates).map((file) =>
    file.split('/').length > 3 ? posix.dirname(file) : file,
  );
  return unique(paths).map((hostPath, index) => ({
    name: `etcd-certs${index === 0 ? '' : `-${index + 1}`}`,
    hostPath,
    readOnly: true,
  }));
}
