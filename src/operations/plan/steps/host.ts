import { posix } from 'node:path';
import { unique } from '../../../core/collections';
import { listed } from '../../../core/wording';
import { HOST_PATH } from '../../../model/host-paths';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { PlanStep } from '../cluster-plan';
import { HostChanges, Pod, PODS, UNITS } from '../host-changes';
import { Transition } from '../transition';
import { copyFiles, removeFiles } from './files';
import {
  changesRunningFlags,
  drain,
  editFlags,
  kubeletHasVersion,
  nodeIsReady,
  relabel,
  restartKubelet,
} from './kubelet';
import {
  ETCD_IS_HEALTHY,
  podOfCertificate,
  previousManifest,
  replaceStaticPod,
  restartPod,
} from './pods';
import { onEachMachine } from './pools';
import { Target } from './target';
import { install, kubeadmUpgrade } from './upgrade';

export const REVERSE_PLAN = 'Revert the change, synthesize, and run the plan of that revert.';
export const EVICTED_PODS = 'the pods that the drain evicts';

/** A load balancer that has not yet seen this API server return would have none left. */
export function settle({ after, settings }: Transition): string[] {
  const hasOthers = after.withRole('control-plane').length > 1;
  return hasOthers && settings.settleSeconds > 0 ? [`sleep ${settings.settleSeconds}`] : [];
}

/** The one step in which a running host takes on all that changed for it. None if nothing did. */
export function updateHost(transition: Transition, needs: HostChanges): PlanStep[] {
  const update = new HostUpdate(transition, needs);
  const commands = update.commands();
  return commands.length > 0
    ? [
        {
          host: needs.after.name,
          action: update.action(),
          commands: onEachMachine(transition, needs.before, commands),
          restarts: update.restarts(),
          waitsFor: update.waitsFor(),
          wayBack: update.wayBack(),
        },
      ]
    : [];
}

class HostUpdate {
  private readonly target: Target;
  /** The version that the kubelet moves to. */
  private readonly version?: string;
  /** Those that get a new manifest. */
  private readonly rewritten: Pod[];
  private readonly pods: Pod[];
  private readonly restartsKubelet: boolean;
  private readonly drains: boolean;
  private readonly disturbsNode: boolean;
  private readonly registration: string[];

  constructor(
    private readonly transition: Transition,
    private readonly needs: HostChanges,
  ) {
    const { after, certificates, services } = needs;
    this.target = new Target(transition, after);
    this.version = after.role && transition.upgrade?.to.text;
    // `kubeadm upgrade` has rewritten the three others, with their new settings.
    const remains = (pod: Pod): boolean =>
      !this.version || pod === 'etcd' || certificates.map(podOfCertificate).includes(pod);
    this.rewritten = PODS.filter((pod) => needs.pods.has(pod) && remains(pod));
    const bounced = bouncedByKubelet(transition, needs);
    this.pods = PODS.filter((pod) => this.rewritten.includes(pod) || bounced.includes(pod));
    this.restartsKubelet = !!this.version || needs.restartsKubelet || changesRunningFlags(needs);
    this.drains = !!after.node && !!this.version;
    this.disturbsNode =
      !!after.node && (this.restartsKubelet || services.has('containerd.service'));
    this.registration = relabel(this.target, needs);
  }

  public commands(): string[] {
    const { transition, needs, target, pods, version = '' } = this;
    const onlyKubeletRestarts = this.restartsKubelet && pods.length === 0;
    return [
      ...this.prepare(),
      ...this.reconfigureKubelet(),
      ...pods.flatMap((pod) =>
        restartPod(transition, target, needs, pod, this.rewritten.includes(pod)),
      ),
      ...needs.staticPods.flatMap((path) => replaceStaticPod(target, path)),
      ...when(this.drains, [kubeletHasVersion(target, version)]),
      ...when(this.disturbsNode, [nodeIsReady(target)]),
      ...when(this.drains, [`kubectl uncordon ${target.node}`]),
      ...when(needs.after.etcd && onlyKubeletRestarts, [target.run(ETCD_IS_HEALTHY)]),
      ...this.registration,
      ...(pods.includes('kube-apiserver') ? settle(transition) : []),
    ];
  }

  public action(): string {
    const { needs, version, staticPods } = this;
    const tasks = [
      ...when(version, [`upgrade the kubelet to ${version}`]),
      ...when(needs.installsPackages, ['install the packages']),
      ...when(needs.runsBootstrap, ['apply the host settings']),
      ...when(!version && this.restartsKubelet, ['reconfigure the kubelet']),
      ...needs.certificates.map((name) => `reissue the ${name} certificate`),
      ...when(staticPods.length > 0, [`restart ${listed(staticPods)}`]),
      ...when(this.registration.length > 0, ["update the node's labels and taints"]),
    ];
    const text = listed(tasks) || 'update the files';
    const pace = needs.after.role === 'pool' ? ', one machine at a time' : '';
    return text[0].toUpperCase() + text.slice(1) + pace;
  }

  public restarts(): string[] {
    const services = [...this.needs.services].map((unit) => unit.replace(/\.service$/, ''));
    return unique([...services, ...this.awaited, ...when(this.drains, [EVICTED_PODS])]);
  }

  public waitsFor(): string | undefined {
    const conditions = [
      ...when(this.awaited.length > 0, [`a new, healthy process of ${listed(this.awaited)}`]),
      ...when(this.disturbsNode, ['a Ready node']),
    ];
    return conditions.join(', then ') || undefined;
  }

  public wayBack(): string {
    const { pods, version } = this;
    const previous = previousManifest(pods.length === 1 ? pods[0] : '<pod>');
    return [
      ...when(pods.length > 0, [
        `If a pod stays down, copy ${previous} over its manifest in ${DEFAULT_PATH.staticPods}, and stop here.`,
      ]),
      version ? 'The old kubelet still works: install it and restart it.' : REVERSE_PLAN,
    ].join(' ');
  }

  private get staticPods(): string[] {
    return [...this.pods, ...this.needs.staticPods.map((path) => posix.parse(path).name)];
  }

  private get awaited(): string[] {
    return [...when(this.restartsKubelet, ['kubelet']), ...this.staticPods];
  }

  /** Files, packages and the bootstrap script. */
  private prepare(): string[] {
    const { transition, needs, target, version } = this;
    const { node, etcd } = needs.after;
    // A control plane got its files and its kubeadm in an earlier step of the upgrade.
    const isAhead = version && node?.isControlPlane;
    // On a member that restarts, the script is part of the restart.
    const runsScript = needs.runsBootstrap && !(etcd && this.pods.length > 0);
    const script = when(runsScript, [target.run(HOST_PATH.bootstrapScript)]);
    // The script's own removal of kube-proxy also clears its rules, and needs the unit's files.
    const scriptGoesFirst = !isAhead && needs.remove.includes(`${UNITS}kube-proxy.service`);
    return [
      ...when(!isAhead, copyFiles(target, needs)),
      ...when(scriptGoesFirst, script),
      ...when(!isAhead, removeFiles(target, needs)),
      ...(this.drains && !isAhead ? kubeadmUpgrade(transition, target) : []),
      ...when(this.drains, [drain(target)]),
      ...(version ? [install(target, node ? ['kubelet', 'kubectl'] : ['kubelet'], version)] : []),
      ...when(needs.installsPackages, [target.run(HOST_PATH.installPackages)]),
      ...when(!scriptGoesFirst, script),
    ];
  }

  private reconfigureKubelet(): string[] {
    const { needs, target } = this;
    const rewrite = `kubeadm upgrade node phase kubelet-config${target.patches}`;
    const lines = [
      ...when(needs.rewritesKubeletConfig && !this.version, [rewrite]),
      ...editFlags(needs),
      ...(this.restartsKubelet ? restartKubelet(needs.after) : []),
    ];
    return lines.length > 0 ? [target.run(...lines)] : [];
  }
}

/**
 * The kubelet of a new minor may hash a static pod differently, and then restarts it some seconds
 * after it has itself become healthy. Restarting these in any case gives a moment to wait for.
 */
function bouncedByKubelet({ upgrade, memberRole }: Transition, { after }: HostChanges): Pod[] {
  const pods: Pod[] = [
    ...(after.role === memberRole ? (['etcd'] as const) : []),
    ...(after.role === 'control-plane' ? (['kube-apiserver'] as const) : []),
  ];
  return upgrade && upgrade.to.minor !== upgrade.from.minor ? pods : [];
}

function when(condition: unknown, items: string[]): string[] {
  return condition ? items : [];
}
