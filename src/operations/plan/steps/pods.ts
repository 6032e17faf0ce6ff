import { posix } from 'node:path';
import { hostPort } from '../../../core/address';
import { shellWord } from '../../../core/shell';
import { HOST_PATH } from '../../../model/host-paths';
import { documentsOf, ETCD_MANIFEST } from '../../../model/load/stored-cluster';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { Certificate, HostChanges, Pod } from '../host-changes';
import { Transition } from '../transition';
import { remoteWord, Target, until } from './target';

export const ETCDCTL = `${HOST_PATH.etcdCare} etcdctl`;
export const ETCD_IS_HEALTHY = `${HOST_PATH.etcdCare} wait`;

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
/** The kernel keeps this much of a program's name. */
const PROCESS_NAME_LENGTH = 15;

export function podOfCertificate(certificate: Certificate): Pod {
  return CERTIFICATES[certificate].pod;
}

/** Where a restart leaves the manifest that was in force. The kubelet does not look there. */
export function previousManifest(pod: string): string {
  return `${posix.dirname(DEFAULT_PATH.staticPods)}/${pod}.yaml.previous`;
}

/** Restarts one of the four known pods, with a new manifest or not, and waits for its new process. */
export function restartPod(
  transition: Transition,
  target: Target,
  needs: HostChanges,
  pod: Pod,
  rewrites: boolean,
): string[] {
  const bracket = (change: string[]): string[] => replacingProcess(pod, change);
  const health = target.run(healthOf(transition, target, pod));
  const gate = pod === 'etcd' ? [health] : [];
  if (target.machine.etcd) {
    // The script also tells the certificates' watcher of this restart, or that would make its own.
    const bootstrap = needs.runsBootstrap ? [HOST_PATH.bootstrapScript] : [];
    const restart = rewrites
      ? target.copy([ETCD_MANIFEST], (unpack) => bracket([...unpack, ...bootstrap]))
      : target.run(...bracket(bootstrap));
    return [...gate, restart, health];
  }
  const pki = transition.after.config('certificatesDir').string ?? DEFAULT_PATH.pki;
  const reissue = needs.certificates
    .filter((name) => CERTIFICATES[name].pod === pod)
    .flatMap((name) => {
      const stem = remoteWord(`${pki}/${CERTIFICATES[name].stem}`);
      return [
        `for file in ${stem}.crt ${stem}.key; do [ ! -e "$file" ] || mv "$file" "$file.previous"; done`,
        target.phase(`certs ${name}`),
      ];
    });
  const change = rewrites ? [...reissue, target.phase(PHASES[pod])] : [];
  return [...gate, target.run(...bracket(change)), health];
}

/**
 * Makes a change and waits until the old process has gone, since until then it is the one that
 * answers. The kubelet ends it if the manifest has changed. If only a file has, we do.
 */
function replacingProcess(pod: Pod, change: string[]): string[] {
  const manifest = `${DEFAULT_PATH.staticPods}/${pod}.yaml`;
  return [
    `old=$(pgrep -ox --ns 1 --nslist net ${pod.slice(0, PROCESS_NAME_LENGTH)} || true)`,
    `cp -p ${manifest} ${previousManifest(pod)}`,
    ...change,
    `if cmp -s ${manifest} ${previousManifest(pod)}; then kill $old 2>/dev/null || true; fi`,
    '[ -z "$old" ] || timeout 600 tail --pid=$old -f /dev/null',
  ];
}

/** A line for the host that ends once the pod on that very host is healthy. */
export function healthOf({ after }: Transition, { machine }: Target, pod: Pod): string {
  if (pod === 'etcd') {
    const hasCare = machine.files.has(HOST_PATH.etcdCare);
    return hasCare ? ETCD_IS_HEALTHY : until(curl('http://127.0.0.1:2381/health'));
  }
  if (pod === 'kube-apiserver') {
    const { advertised, bindPort = 0 } = machine.node ?? {};
    const server = remoteWord(`https://${hostPort(advertised?.ip.text ?? '127.0.0.1', bindPort)}`);
    const name = advertised ? '' : ' --tls-server-name kubernetes';
    const kubectl = `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig} --server ${server}${name}`;
    return until(`${kubectl} get --raw /readyz --request-timeout 10s`);
  }
  const { flags } = after.model.programsNamed(pod)[0];
  const bound = flags.value('bind-address') ?? '0.0.0.0';
  const port = Number(flags.value('secure-port') ?? (pod === 'kube-scheduler' ? 10259 : 10257));
  const address = hostPort(['0.0.0.0', '::'].includes(bound) ? '127.0.0.1' : bound, port);
  return until(curl(`https://${address}/healthz`));
}

export function curl(url: string): string {
  const insecure = url.startsWith('https') ? 'k' : '';
  return `curl -gfsS${insecure} -m 10 --noproxy "*" ${remoteWord(url)}`;
}

/** Copies the manifest of any other static pod, and waits for the new pod that stands for it. */
export function replaceStaticPod(target: Target, path: string): string[] {
  const [pod] = documentsOf(target.machine.files.get(path)?.source);
  if (!target.machine.node || !pod?.name) {
    return [target.copy([path])];
  }
  const mirror = `-n ${shellWord(pod.namespace ?? 'default')} pod/${shellWord(`${pod.name}-`)}${target.node}`;
  const uid = `kubectl get ${mirror} --ignore-not-found -o 'jsonpath={.metadata.uid}'`;
  const sum = target.run(`cksum ${path} 2>/dev/null || true`);
  return [
    `uid=$(${uid})`,
    `sum=$(${sum})`,
    target.copy([path]),
    `[ "$sum" != "$(${sum})" ] || uid=`,
    until(`new=$(${uid}) && [ "$new" != "$uid" ] && kubectl wait ${mirror} --for=condition=Ready`),
  ];
}
