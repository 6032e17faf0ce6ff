import { posix } from 'node:path';
import { unique } from '../../../core/collections';
import { listed } from '../../../core/wording';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { SingleAction, when } from '../actions/action';
import { unitsAmong } from '../actions/files';
import { Pod, PODS } from '../actions/pods';
import { machineOf, nameOf } from '../actions/ssh';
import { Revert, undoCommand } from '../actions/undo';
import { EVICTED_PODS, PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { EncryptionChange } from '../encryption';
import { HostChanges } from '../host-changes';
import { kubeconfigsToMove, moveEndpoint } from './endpoint';
import { removeFiles, undoable, updateFiles } from './files';
import { changesRunningFlags, reconfigureKubelet, relabel } from './kubelet';
import {
  checkOtherApiServers,
  filesOfPods,
  podOfCertificate,
  replaceStaticPod,
  restartPod,
  settle,
  waitForPod,
} from './pods';
import { onEachMachine } from './pools';
import { install, kubeadmUpgrade } from './upgrade';

const ONE_WAY =
  'There is none, since the old files could not read what the new key has encrypted. Fix the cause, and run the step again.';

/** The one step in which a running host takes on all that changed for it. None if nothing did. */
export function updateHost(changes: HostChanges): PlanStep[] {
  const { transition, after: host } = changes;
  const update = new HostUpdate(changes);
  const actions = update.actions();
  if (actions.length === 0) {
    return [];
  }
  const isOneWay = changes.pods.has('kube-apiserver') && new EncryptionChange(transition).isOneWay;
  return [
    {
      host: nameOf(host),
      subject: { host, effect: 'update' },
      title: update.title(),
      actions: onEachMachine(transition, changes.before, actions),
      restarts: update.restarts(),
      waitsFor: update.waitsFor(),
      rollback: isOneWay ? ONE_WAY : update.rollback(),
      undo: isOneWay || transition.upgrade ? undefined : update.undo(),
    },
  ];
}

/** Decides what restarts on a host. The step's actions and its wording both follow from that. */
class HostUpdate {
  /** The version that the kubelet moves to. */
  private readonly version?: string;
  /** Those that get a new manifest. */
  private readonly rewritten: Pod[];
  /** All that restart, with a new manifest or not. */
  private readonly pods: Pod[];
  private readonly restartsKubelet: boolean;
  private readonly drains: boolean;
  private readonly disturbsNode: boolean;
  private readonly relabeling: SingleAction[];

  constructor(private readonly changes: HostChanges) {
    const { transition, after, certificates, services } = changes;
    this.version = after.role && transition.upgrade?.to.text;
    // `kubeadm upgrade` has rewritten the three others, with their new settings.
    const remains = (pod: Pod): boolean =>
      !this.version || pod === 'etcd' || certificates.map(podOfCertificate).includes(pod);
    this.rewritten = PODS.filter((pod) => changes.pods.has(pod) && remains(pod));
    const byKubelet = restartedByNewKubelet(changes);
    this.pods = PODS.filter((pod) => this.rewritten.includes(pod) || byKubelet.includes(pod));
    this.restartsKubelet =
      !!this.version ||
      this.movesEndpoint ||
      changes.restartsKubelet ||
      changesRunningFlags(changes);
    this.drains =
      !!after.node && (!!this.version || changes.replacesRuntime || changes.checkpoints.length > 0);
    const restartsNodeService =
      services.has('containerd.service') || services.has('kubelet.service');
    this.disturbsNode =
      !!after.node && (this.drains || this.restartsKubelet || restartsNodeService);
    this.relabeling = relabel(changes);
  }

  public actions(): SingleAction[] {
    const { changes, pods, restartsKubelet, version = '' } = this;
    const { transition, after: host } = changes;
    const on = machineOf(host);
    const kubelet = reconfigureKubelet(changes, {
      rewritesConfig: changes.rewritesKubeletConfig && !version,
      restarts: restartsKubelet,
    });
    const change = [
      ...this.prepare(),
      ...(this.movesEndpoint ? [] : kubelet),
      ...pods.flatMap((pod) => restartPod(changes, pod, this.rewritten.includes(pod))),
      ...changes.staticPods.flatMap((path) => replaceStaticPod(host, path)),
      // The new endpoint works only with the new certificate, and perhaps with kube-vip.
      ...(this.movesEndpoint ? [...moveEndpoint(transition, host), ...kubelet] : []),
      ...when(this.drains && version, { type: 'wait-for-kubelet-version', on, version }),
      ...when(this.disturbsNode, { type: 'wait-for-node', on }),
      ...when(
        host.etcd && (restartsKubelet || changes.replacesRuntime) && pods.length === 0,
        waitForPod(transition.after, host, 'etcd'),
      ),
    ];
    return [
      ...(pods.includes('kube-apiserver') ? checkOtherApiServers(transition, host) : []),
      ...undoable(changes, this.rewrittenFiles, this.revert, change),
      ...this.relabeling,
      ...when(this.drains, { type: 'uncordon', on }),
      ...(pods.includes('kube-apiserver') ? settle(transition) : []),
    ];
  }

  public title(): string {
    const { changes, version, staticPods } = this;
    const tasks = phrases(
      version && `upgrade the kubelet to ${version}`,
      changes.installsPackages && 'install the packages',
      changes.runsBootstrap && 'apply the host settings',
      this.movesEndpoint && 'move to the new endpoint',
      !version && this.restartsKubelet && 'reconfigure the kubelet',
      ...changes.certificates.map((name) => `reissue the ${name} certificate`),
      staticPods.length > 0 && `restart ${listed(staticPods)}`,
      this.relabeling.length > 0 && "update the node's labels and taints",
    );
    const text = listed(tasks) || 'update the files';
    const pace =
      changes.after.role === 'pool' && !changes.after.machine ? ', one machine at a time' : '';
    return text[0].toUpperCase() + text.slice(1) + pace;
  }

  public restarts(): string[] {
    const services = [...this.changes.services].map((unit) => unit.replace(/\.service$/, ''));
    return unique(phrases(...services, ...this.awaited, this.drains && EVICTED_PODS));
  }

  public waitsFor(): string | undefined {
    const conditions = phrases(
      this.awaited.length > 0 && `a new, healthy process of ${listed(this.awaited)}`,
      this.disturbsNode && 'a Ready node',
    );
    return conditions.join(', then ') || undefined;
  }

  public rollback(): string {
    const { changes, version } = this;
    return phrases(
      this.awaited.length > 0 &&
        `If ${listed(this.awaited)} should stay down, run "${undoCommand(machineOf(changes.after))}", which puts this host's files back and needs no API.`,
      version ? 'The old kubelet still works: install it and restart it.' : REVERSE_PLAN,
      changes.replacesRuntime &&
        'containerd goes back only if you name the earlier one, in hosts.containerdVersion or hosts.containerdPackage.',
      this.drains && 'If you stop here, uncordon the node.',
    ).join(' ');
  }

  public undo(): SingleAction[] {
    const { transition, after: host } = this.changes;
    return [
      { type: 'restore-files', on: machineOf(host) },
      ...this.pods.map((pod) => waitForPod(transition.after, host, pod)),
    ];
  }

  private get movesEndpoint(): boolean {
    return !!this.changes.after.node && !!this.changes.transition.endpointMove;
  }

  /** What changes besides the files that are copied or removed. */
  private get rewrittenFiles(): string[] {
    const { transition, after: host, staticPods } = this.changes;
    return [
      ...(this.restartsKubelet && host.node
        ? [DEFAULT_PATH.kubeletConfig, DEFAULT_PATH.kubeletFlags]
        : []),
      ...filesOfPods(this.changes, this.pods),
      ...staticPods,
      ...(this.movesEndpoint ? kubeconfigsToMove(transition, host) : []),
    ];
  }

  private get revert(): Revert {
    const { services, checkpoints } = this.changes;
    // A restart of the kubelet resets its back-off, so a failed pod starts again at once.
    const units = phrases(
      services.has('containerd.service') && 'containerd',
      this.awaited.length > 0 && 'kubelet',
    );
    return { pods: this.pods, checkpoints, units };
  }

  private get staticPods(): string[] {
    return [...this.pods, ...this.changes.staticPods.map((path) => posix.parse(path).name)];
  }

  /** The programs whose new process the step waits for. */
  private get awaited(): string[] {
    return phrases(this.restartsKubelet && 'kubelet', ...this.staticPods);
  }

  /** Files, packages and the bootstrap script. */
  private prepare(): SingleAction[] {
    const { changes, version } = this;
    const host = changes.after;
    const on = machineOf(host);
    // A control plane got its files and its kubeadm in an earlier step of the upgrade.
    const isPrepared = version && host.node?.isControlPlane;
    // On a member that restarts, the script is part of the restart.
    const runsScript = changes.runsBootstrap && !(host.etcd && this.pods.length > 0);
    // The script's own removal of kube-proxy also clears its rules, and needs the unit's files.
    const scriptGoesFirst =
      !isPrepared && unitsAmong(changes.remove).includes('kube-proxy.service');
    return [
      ...(isPrepared ? [] : updateFiles(changes)),
      ...when(runsScript && scriptGoesFirst, { type: 'run-bootstrap', on }),
      ...(isPrepared ? [] : removeFiles(changes)),
      ...(version && host.node && !isPrepared ? kubeadmUpgrade(changes) : []),
      ...when(this.drains, { type: 'drain', on }),
      // The runtime goes before the kubelet that needs it.
      ...when(changes.installsPackages, {
        type: 'install-packages',
        on,
        packages: [],
        keepsRuntime: !changes.replacesRuntime,
      }),
      ...(version
        ? [install(host, host.node ? ['kubelet', 'kubectl'] : ['kubelet'], version)]
        : []),
      ...when(runsScript && !scriptGoesFirst, { type: 'run-bootstrap', on }),
    ];
  }
}

/**
 * The kubelet of a new minor may hash a static pod differently, and then restarts it some seconds
 * after it has itself become healthy. Restarting these in any case gives a moment to wait for.
 */
function restartedByNewKubelet({ transition, after: { role }, changesMinor }: HostChanges): Pod[] {
  const pods: Pod[] = [
    ...(role === transition.memberRole ? (['etcd'] as const) : []),
    ...(role === 'control-plane' ? (['kube-apiserver'] as const) : []),
  ];
  return changesMinor ? pods : [];
}

/** Leaves out those whose condition failed. */
function phrases(...candidates: (string | false | undefined)[]): string[] {
  return candidates.flatMap((phrase) => phrase || []);
}
