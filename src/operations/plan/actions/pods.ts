import { ClusterModel } from '../../../model/cluster';
import { HOST_PATH } from '../../../model/host-paths';
import { InitPhase, initPhaseLine } from '../../../model/init-phase';
import { ApiServer, FIND_PROCESS, kubectlFor, processNameOf } from '../../../model/pod-commands';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { FileToCopy, sendFiles, unpack } from './files';
import { BashTable, Machine, remoteWord, ssh, until, untilAnswers } from './ssh';

/** The static pods whose process and health the plan knows, in the order of their restarts. */
export const PODS = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
] as const;
export type Pod = (typeof PODS)[number];

export function controlPlanePods({ etcdTopology }: ClusterModel): Pod[] {
  return PODS.filter((pod) => pod !== 'etcd' || etcdTopology === 'stacked');
}

/** The static pods of etcd and of the control plane. None of these needs the API to be up. */
export type PodAction = { readonly on: Machine } & (
  | ({ readonly type: 'restart-pod'; readonly pod: Pod } & PodChange)
  /** So that it reads its kubeconfig again, if it runs. An imported cluster may have its own. */
  | { readonly type: 'restart-kube-vip' }
  | { readonly type: 'wait-for-url'; readonly url: string }
  | ({ readonly type: 'wait-for-api-server' } & ApiServer)
  /** Fails if this host's API server is ready and another is not. One that is down may always be changed. */
  | {
      readonly type: 'check-api-servers';
      readonly own: ApiServer;
      readonly others: (ApiServer & { readonly on: Machine })[];
    }
);

/** What changes, in this order, while the old process is watched. With nothing, it only restarts. */
export interface PodChange {
  /** The manifest of a pod that kubeadm does not make. */
  readonly manifest?: FileToCopy;
  readonly runsBootstrap?: boolean;
  /** Each is deleted, by its path without `.crt` or `.key`, and issued again by its phase. */
  readonly certificates?: (InitPhase & { readonly stem: string })[];
  /** The phase that writes the manifest. */
  readonly rewrite?: InitPhase;
}

export const POD_BASH: BashTable<PodAction> = {
  'restart-pod': ({ on, pod, manifest, runsBootstrap, certificates = [], rewrite }, workspace) => {
    const lines = replacingProcess(pod, [
      ...(manifest ? unpack([manifest], workspace) : []),
      ...(runsBootstrap ? [HOST_PATH.bootstrapScript] : []),
      ...certificates.flatMap((certificate) => [
        `rm -f ${certificateFiles(certificate.stem).map(remoteWord).join(' ')}`,
        initPhaseLine(certificate),
      ]),
      ...(rewrite ? [initPhaseLine(rewrite)] : []),
    ]);
    return manifest ? sendFiles(workspace, on, [manifest], lines) : ssh(on, ...lines);
  },
  'restart-kube-vip': ({ on }) =>
    ssh(
      on,
      `old=$(${findProcess('kube-vip')}) || exit 0`,
      'kill $old',
      until(`new=$(${findProcess('kube-vip')}) && [ "$new" != "$old" ]`),
    ),
  'wait-for-url': ({ on, url }) => ssh(on, untilAnswers(url)),
  'wait-for-api-server': (action) => ssh(action.on, until(askReady(action))),
  'check-api-servers': ({ on, own, others }) => {
    const orStop = (where: string): string =>
      `|| { echo "the API server at ${where} is down: mend or remove it first" >&2; exit 1; }`;
    const fromHere = others.flatMap((other) =>
      other.address ? `${askReady(other)} ${orStop(other.address)}` : [],
    );
    // One whose address is not stated is asked on its own host.
    const fromThere = others.flatMap((other) =>
      other.address
        ? []
        : `! ${ssh(on, askReady(own))} || ${ssh(other.on, askReady(other))} ${orStop(other.on.host)}`,
    );
    return [
      ...(fromHere.length > 0 ? [ssh(on, `${askReady(own)} || exit 0`, ...fromHere)] : []),
      ...fromThere,
    ];
  },
};

export function askReady(server: ApiServer): string {
  return `${kubectlFor(server, remoteWord)} get --raw /readyz --request-timeout 10s`;
}

export function manifestOf(pod: Pod): string {
  return `${DEFAULT_PATH.staticPods}/${pod}.yaml`;
}

export function certificateFiles(stem: string): string[] {
  return [`${stem}.crt`, `${stem}.key`];
}

export function findProcess(pod: Pod | 'kube-vip'): string {
  return `${FIND_PROCESS} ${processNameOf(pod)}`;
}

/**
 * Makes a change and waits until the old process has gone, since until then it is the one that
 * answers. The kubelet ends it if the manifest has changed. If only a file has, we do.
 */
function replacingProcess(pod: Pod, change: string[]): string[] {
  const sum = `$(cksum <${manifestOf(pod)})`;
  return [
    `old=$(${findProcess(pod)} || true)`,
    `sum=${sum}`,
    ...change,
    `if [ "$sum" = "${sum}" ]; then kill $old 2>/dev/null || true; fi`,
    '[ -z "$old" ] || timeout 600 tail --pid=$old -f /dev/null',
  ];
}
