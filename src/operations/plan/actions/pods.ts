import { hostPort } from '../../../core/address';
import { HOST_PATH } from '../../../model/host-paths';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { FileToCopy, sendFiles, unpack } from './files';
import { InitPhase, initPhaseLine } from './kubeadm';
import { BashTable, Machine, remoteWord, ssh, until, untilAnswers } from './ssh';

/** The static pods whose process and health the plan knows, in the order of their restarts. */
export const PODS = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
] as const;
export type Pod = (typeof PODS)[number];

/** The static pods of etcd and of the control plane. None of these needs the API to be up. */
export type PodAction = { readonly on: Machine } & (
  | ({ readonly type: 'restart-pod'; readonly pod: Pod } & PodChange)
  | { readonly type: 'wait-for-url'; readonly url: string }
  /** Without an address, it is asked on loopback. */
  | { readonly type: 'wait-for-api-server'; readonly address?: string; readonly port: number }
);

/** What changes, in this order, while the old process is watched. With nothing, it only restarts. */
export interface PodChange {
  /** The manifest of a pod that kubeadm does not make. */
  readonly manifest?: FileToCopy;
  readonly runsBootstrap?: boolean;
  /** Each is set aside, by its path without `.crt` or `.key`, and issued again by its phase. */
  readonly certificates?: (InitPhase & { readonly stem: string })[];
  /** The phase that writes the manifest. */
  readonly rewrite?: InitPhase;
}

/** The kernel keeps this much of a program's name. */
const PROCESS_NAME_LENGTH = 15;

export const POD_BASH: BashTable<PodAction> = {
  'restart-pod': ({ on, pod, manifest, runsBootstrap, certificates = [], rewrite }, workspace) => {
    const lines = replacingProcess(pod, [
      ...(manifest ? unpack([manifest]) : []),
      ...(runsBootstrap ? [HOST_PATH.bootstrapScript] : []),
      ...certificates.flatMap((certificate) => [
        setAside(certificate.stem),
        initPhaseLine(certificate),
      ]),
      ...(rewrite ? [initPhaseLine(rewrite)] : []),
    ]);
    return manifest ? sendFiles(workspace, on, [manifest], lines) : ssh(on, ...lines);
  },
  'wait-for-url': ({ on, url }) => ssh(on, untilAnswers(url)),
  'wait-for-api-server': ({ on, address, port }) => {
    const server = remoteWord(`https://${hostPort(address ?? '127.0.0.1', port)}`);
    const name = address ? '' : ' --tls-server-name kubernetes';
    const kubectl = `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig} --server ${server}${name}`;
    return ssh(on, until(`${kubectl} get --raw /readyz --request-timeout 10s`));
  },
};

/** Where a restart leaves the manifest that was in force. The kubelet does not look there. */
export function previousManifest(pod: string): string {
  return `${DEFAULT_PATH.kubernetes}/${pod}.yaml.previous`;
}

function setAside(stem: string): string {
  const files = `${remoteWord(stem)}.crt ${remoteWord(stem)}.key`;
  return `for file in ${files}; do [ ! -e "$file" ] || mv "$file" "$file.previous"; done`;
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
