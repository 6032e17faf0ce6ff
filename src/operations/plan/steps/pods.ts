import { hostPort } from '../../../core/address';
import { ClusterModel } from '../../../model/cluster';
import { Member } from '../../../model/etcd-member';
import { Host } from '../../../model/host';
import { ETCD_MANIFEST, HOST_PATH } from '../../../model/host-paths';
import { initPhase } from '../../../model/init-phase';
import { apiServerOf } from '../../../model/pod-commands';
import { secureEndpointOn } from '../../../model/ports';
import { documentsOf } from '../../../model/read/file';
import { isWildcard } from '../../../model/urls';
import { SingleAction, when } from '../actions/action';
import { filesToCopy } from '../actions/files';
import { certificateFiles, manifestOf, Pod, PodChange } from '../actions/pods';
import { machineOf } from '../actions/ssh';
import { Certificate, HostChanges } from '../host-changes/changes';
import { Transition } from '../transition';
import { copyFiles } from './files';

const PHASES: Record<Pod, string> = {
  etcd: 'etcd local',
  'kube-apiserver': 'control-plane apiserver',
  'kube-controller-manager': 'control-plane controller-manager',
  'kube-scheduler': 'control-plane scheduler',
};
const CERTIFICATES: Record<Certificate, { pod: Pod; stem: string }> = {
  apiserver: { pod: 'kube-apiserver', stem: 'apiserver' },
  'etcd-server': { pod: 'etcd', stem: 'etcd/server' },
  'etcd-peer': { pod: 'etcd', stem: 'etcd/peer' },
};

/** The files that a restart of these pods may replace. */
export function filesOfPods({ transition, certificates }: HostChanges, pods: Pod[]): string[] {
  return [
    ...certificates.flatMap((name) => certificateFiles(stemOf(transition.after, name))),
    ...pods.map(manifestOf),
  ];
}

function stemOf({ certificatesDir }: ClusterModel, certificate: Certificate): string {
  return `${certificatesDir}/${CERTIFICATES[certificate].stem}`;
}

export function podOfCertificate(certificate: Certificate): Pod {
  return CERTIFICATES[certificate].pod;
}

/** Restarts one of the four known pods, with a new manifest or not, and waits for its new process. */
export function restartPod(changes: HostChanges, pod: Pod, rewrites: boolean): SingleAction[] {
  const { after: cluster, changesEtcdQuota } = changes.transition;
  // The quota may be raised because etcd is full, and then no member is healthy.
  const mayBeFull =
    pod === 'etcd' && changesEtcdQuota && changes.after.files.has(HOST_PATH.etcdCare);
  const health: SingleAction = mayBeFull
    ? { type: 'wait-for-leader', on: machineOf(changes.after) }
    : waitForPod(cluster, changes.after, pod);
  const change = podChange(changes, pod, rewrites);
  return [
    ...(mayBeFull ? waitForLeaders(changes.transition) : when(pod === 'etcd', health)),
    { type: 'restart-pod', on: machineOf(changes.after), pod, ...change },
    health,
  ];
}

function waitForLeaders(transition: Transition): SingleAction[] {
  return transition
    .retainedAs(transition.memberRole)
    .map(({ after }) => ({ type: 'wait-for-leader', on: machineOf(after) }));
}

function podChange(changes: HostChanges, pod: Pod, rewrites: boolean): PodChange {
  const host = changes.after;
  if (host.etcd) {
    const manifest = rewrites ? filesToCopy(host, [ETCD_MANIFEST])[0] : undefined;
    // The script also tells the certificates' watcher of this restart, or that would make its own.
    return { manifest, runsBootstrap: changes.runsBootstrap };
  }
  const certificates = changes.certificates
    .filter((name) => podOfCertificate(name) === pod)
    .map((name) => ({
      stem: stemOf(changes.transition.after, name),
      ...initPhase(host, `certs ${name}`),
    }));
  return rewrites ? { certificates, rewrite: initPhase(host, PHASES[pod]) } : {};
}

/** Ends once the pod on that very host is healthy. */
export function waitForPod(cluster: ClusterModel, host: Host, pod: Pod): SingleAction {
  const on = machineOf(host);
  if (pod === 'etcd') {
    return host.files.has(HOST_PATH.etcdCare)
      ? { type: 'wait-for-etcd', on }
      : { type: 'wait-for-url', on, url: `${new Member(cluster, host).localMetricsUrl}/health` };
  }
  if (pod === 'kube-apiserver') {
    return { type: 'wait-for-api-server', on, ...apiServerOf(host) };
  }
  const { host: bound, port } = secureEndpointOn(cluster, host, pod);
  const address = hostPort(isWildcard(bound) ? '127.0.0.1' : bound, port);
  return { type: 'wait-for-url', on, url: `https://${address}/healthz` };
}

export function checkOtherApiServers(transition: Transition, host: Host): SingleAction[] {
  const others = transition
    .retainedAs('control-plane')
    .filter(({ after }) => after.name !== host.name)
    .map(({ after }) => ({ ...apiServerOf(after), on: machineOf(after) }));
  return when(others.length > 0, {
    type: 'check-api-servers',
    on: machineOf(host),
    own: apiServerOf(host),
    others,
  });
}

/** Copies the manifest of any other static pod and, on a node, waits for the new pod. */
export function replaceStaticPod(host: Host, path: string): SingleAction[] {
  const [pod] = documentsOf(host.files.get(path));
  if (!host.node || !pod?.name) {
    return copyFiles(host, [path]);
  }
  const [manifest] = filesToCopy(host, [path]);
  const { name, namespace } = pod;
  return [{ type: 'replace-static-pod', on: machineOf(host), manifest, name, namespace }];
}

/** Gives the load balancer time to see this API server return, before the next one goes down. */
export function settle({ after, settings }: Transition): SingleAction[] {
  const hasOthers = after.hostsWithRole('control-plane').length > 1;
  const seconds = settings.settleSeconds;
  return when(hasOthers && seconds > 0, { type: 'sleep', seconds });
}
