import { HOST_PATH } from '../../../model/host-paths';
import { InitPhase, initPhaseLine } from '../../../model/init-phase';
import { POOL_TOKEN_KEY } from '../../../model/pool-tokens';
import { renewalLine } from '../../../model/renewal';
import { KEEP_CONTAINERD } from '../../../model/runtime';
import { DEFAULT_PATH, SYSTEM_NAMESPACE } from '../../../upstream/defaults';
import { KUBEADM } from '../../../upstream/kubeadm';
import { clearLeftovers, Leftovers } from './files';
import { Identity, sshIfSame } from './identity';
import { BashTable, Machine, remoteWord, ssh, uninterrupted, untilAnswers } from './ssh';

/** kubeadm, the kubelet and their packages. */
export type KubeadmAction = { readonly on: Machine } &
  /** With none named, all that the host needs. */
  (
    | {
        readonly type: 'install-packages';
        readonly packages: string[];
        readonly keepsRuntime?: boolean;
      }
    /** For a host whose packages the user installs. */
    | { readonly type: 'require-version'; readonly program: string; readonly version: string }
    /** For a host whose bootstrap script does not run kubeadm. */
    | { readonly type: 'run-kubeadm'; readonly command: 'init' | 'join' }
    | ({ readonly type: 'run-init-phase' } & InitPhase)
    | {
        readonly type: 'kubeadm-upgrade';
        /** Given on the first control plane, which upgrades the cluster. The others follow it. */
        readonly clusterVersion?: string;
        readonly patchesFolder?: string;
        readonly ignoredChecks: string[];
      }
    /** Publishes those of the host's file, if it has one, and revokes all others. */
    | { readonly type: 'sync-pool-tokens'; readonly hasFile: boolean }
    | ({ readonly type: 'reconfigure-kubelet' } & KubeletChange)
    /** Those that kubeadm issued on a control plane. `config` has the ClusterConfiguration. */
    | { readonly type: 'renew-certificates'; readonly config: string }
    /** The machine may be dead already, or another one. */
    | {
        readonly type: 'reset-node';
        readonly identity: Identity;
        readonly criSocket?: string;
        readonly leftovers: Leftovers;
      }
  );

export interface KubeletChange {
  /** Has kubeadm write the config again, from the cluster's and the node's patches. */
  readonly rewritesConfig: boolean;
  readonly patchesFolder?: string;
  /** By name, all the values that each changed flag now has. */
  readonly flags: [name: string, values: string[]][];
  /** Whether `--node-ip` is the address that the host finds for itself. */
  readonly findsAddress?: boolean;
  readonly restarts: boolean;
  /** Files of its CPU and memory managers, with which it would not start under the new settings. */
  readonly checkpoints: string[];
  /** Absent for a kubelet whose health check is off. */
  readonly healthUrl?: string;
}

/**
 * kubeadm's check before an upgrade gives a Job 15 seconds. After a restart of etcd, these two may
 * take longer than that to win their leases back.
 */
const AWAIT_LEADERS = [
  `renewed() { kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig} -n ${SYSTEM_NAMESPACE} get lease $1 -o jsonpath={.spec.renewTime} || true; }`,
  'for lease in kube-controller-manager kube-scheduler; do',
  '  old=$(renewed $lease); n=0',
  '  while [ -n "$old" ] && [ "$(renewed $lease)" = "$old" ] && [ $((n += 1)) -lt 60 ]; do sleep 1; done',
  'done',
];

export const KUBEADM_BASH: BashTable<KubeadmAction> = {
  'install-packages': ({ on, packages, keepsRuntime }) => {
    const settings = keepsRuntime ? ['env', `${KEEP_CONTAINERD}=1`] : [];
    return ssh(on, uninterrupted([...settings, HOST_PATH.installPackages, ...packages].join(' ')));
  },
  'require-version': ({ on, program, version }) => {
    const print = program === 'kubeadm' ? 'kubeadm version -o short' : `${program} --version`;
    const complaint = `{ echo "install ${program} ${version} first" >&2; exit 1; }`;
    return ssh(on, `${print} | grep -wF v${version} || ${complaint}`);
  },
  'run-kubeadm': ({ on, command }) => {
    const quiet = command === 'init' ? ' --skip-token-print' : '';
    return ssh(on, `${KUBEADM} ${command}${quiet} --config ${HOST_PATH.kubeadmConfig}`);
  },
  'run-init-phase': (action) => ssh(action.on, initPhaseLine(action)),
  'sync-pool-tokens': ({ on, hasFile }) => {
    const kubectl = `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig} -n ${SYSTEM_NAMESPACE}`;
    const publish = `${kubectl} apply --server-side --force-conflicts -f ${HOST_PATH.poolTokens} -o name`;
    return ssh(
      on,
      `wanted=${hasFile ? `$(${publish})` : ''}`,
      `published=$(${kubectl} get secrets -l ${POOL_TOKEN_KEY} -o name)`,
      `for secret in $published; do echo "$wanted" | grep -qxF "$secret" || ${kubectl} delete "$secret"; done`,
    );
  },
  'kubeadm-upgrade': ({ on, clusterVersion, patchesFolder, ignoredChecks }) => {
    const command = clusterVersion === undefined ? 'node' : `apply v${clusterVersion} --yes`;
    const ignore =
      ignoredChecks.length > 0
        ? ` --ignore-preflight-errors ${remoteWord(ignoredChecks.join())}`
        : '';
    const upgrade = `${KUBEADM} upgrade ${command}${patchesFlag(patchesFolder)}${ignore}`;
    return [
      ...(clusterVersion === undefined ? [] : [ssh(on, ...AWAIT_LEADERS)]),
      ssh(on, uninterrupted(upgrade)),
    ];
  },
  'reconfigure-kubelet': ({
    on,
    rewritesConfig,
    patchesFolder,
    flags,
    findsAddress,
    restarts,
    checkpoints,
    healthUrl,
  }) =>
    ssh(
      on,
      ...(rewritesConfig
        ? [`kubeadm upgrade node phase kubelet-config${patchesFlag(patchesFolder)}`]
        : []),
      ...(flags.length > 0 ? editKubeletFlags(flags, findsAddress) : []),
      ...dropCheckpoints(checkpoints),
      ...(restarts ? restartKubelet(healthUrl) : []),
    ),
  'renew-certificates': ({ on, config }) => ssh(on, renewalLine(config)),
  'reset-node': ({ on, identity, criSocket, leftovers }) => {
    const reset = `kubeadm reset --force${criSocket ? ` --cri-socket ${remoteWord(criSocket)}` : ''}`;
    return sshIfSame(
      on,
      identity,
      `! command -v kubeadm || ${reset}`,
      ...clearLeftovers(leftovers),
    );
  },
};

/** A running kubelet would write them again. */
export function dropCheckpoints(paths: readonly string[]): string[] {
  return paths.length > 0
    ? ['systemctl stop kubelet', `rm -f ${paths.map(remoteWord).join(' ')}`]
    : [];
}

/** kubeadm stores no patches, so each command that rewrites a file must be given them again. */
function patchesFlag(folder: string | undefined): string {
  return folder ? ` --patches ${remoteWord(folder)}` : '';
}

/** kubeadm writes a node's flags only when it joins, so a later change is an edit of that file. */
function editKubeletFlags(flags: KubeletChange['flags'], findsAddress?: boolean): string[] {
  const dropped = flags.map(([name]) => `-e ${remoteWord(`--${name}=`)}`).join(' ');
  const added = flags.flatMap(([name, values]) =>
    findsAddress && name === 'node-ip'
      ? '--node-ip=$own'
      : values.map((value) => remoteWord(`--${name}=${value}`)),
  );
  return [
    ...(findsAddress ? [`own=$(${HOST_PATH.nodeAddress})`] : []),
    `set -f; . ${DEFAULT_PATH.kubeletFlags}`,
    `flags=$(printf "%s\\n" $KUBELET_KUBEADM_ARGS | grep -vF ${dropped} || true)`,
    `echo KUBELET_KUBEADM_ARGS=\\"${['$flags', ...added].join(' ')}\\" >${DEFAULT_PATH.kubeletFlags}`,
  ];
}

/** `systemctl restart` returns once the old process is gone, so the new one is what answers. */
function restartKubelet(healthUrl: string | undefined): string[] {
  return [
    'systemctl daemon-reload',
    'systemctl restart kubelet',
    healthUrl === undefined ? 'sleep 10; systemctl is-active kubelet' : untilAnswers(healthUrl),
  ];
}
