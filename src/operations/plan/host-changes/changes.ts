import { Host } from '../../../model/host';
import { Pod } from '../actions/pods';
import { Unknown } from '../cluster-plan';
import { Transition } from '../transition';

/** Those of kubeadm's certificates that can have extra names. */
export type Certificate = 'apiserver' | 'etcd-server' | 'etcd-peer';

/** What a running host must have done to it. */
export class HostChanges {
  public readonly copy: string[] = [];
  public readonly remove: string[] = [];
  /** Reloaded for all hosts at once, before new ones join. */
  public readonly firewall: string[] = [];
  /** Manifests whose arrival restarts their pod, so that each is copied at its own moment. */
  public readonly staticPods: string[] = [];
  /** Those of etcd and the control plane that must restart. */
  public readonly pods = new Set<Pod>();
  public readonly certificates: Certificate[] = [];
  /** What restarts for the files, most of it by the bootstrap script. */
  public readonly services = new Set<string>();
  /** The units that read a removed file, and that the script no longer restarts. */
  public readonly restartsAfterRemoval: string[] = [];
  /** Files that left the description and stay on the host, because something still needs them. */
  public readonly handedOver: string[] = [];
  /** The kubelet's checkpoint files that its new settings contradict. */
  public readonly checkpoints: string[] = [];
  public readonly unknown: Unknown[] = [];
  public runsBootstrap = false;
  public installsPackages = false;
  public replacesRuntime = false;
  /** The new runtime is known to reach a minimum version that the old one may not. */
  public raisesRuntime = false;
  public rewritesKubeletConfig = false;
  public restartsKubelet = false;
  /** etcd's `--initial-*` flags differ, and nothing else in its manifest. */
  public hasInertEtcdFlags = false;

  constructor(
    /** It starts from the folder that this host is at. */
    public readonly transition: Transition,
    public readonly before: Host,
    public readonly after: Host,
    public readonly stale: ReadonlySet<string>,
  ) {}

  public get changesMinor(): boolean {
    const { upgrade } = this.transition;
    return upgrade !== undefined && upgrade.to.minor !== upgrade.from.minor;
  }

  public addUnknown(subject: string, reason: string): void {
    this.unknown.push({ subject, hosts: [this.after.name], reason });
  }
}
