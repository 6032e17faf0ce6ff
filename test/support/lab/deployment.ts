import { App } from 'cdk8s';
import { Cluster, ClusterProps } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { treeOf } from '../tree';
import { Workspace } from '../workspace';
import { LAB_VERSION, LabHost } from './host';
import { Lab } from './lab';
import { labSettings } from './settings';
import { PATIENCE } from './until';

export type LabClusterProps = Omit<ClusterProps, 'kubernetesVersion'> & Partial<ClusterProps>;

/** Adds the only settings in which a cluster in the lab differs from a user's. */
export function withLabOptions(props: LabClusterProps): ClusterProps {
  const proxyForm =
    props.kubeProxyService && props.kubeProxyService.present !== false
      ? 'kubeProxyService'
      : 'kubeProxy';
  const proxy = props[proxyForm];
  const cri = { restrict_oom_score_adj: true, disable_apparmor: true };
  const { kubernetesVersion = LAB_VERSION, kubeadm, kubelet, etcd } = props;
  const { etcdTag, failCgroupV1, ignorePreflightErrors } = labSettings(kubernetesVersion);
  return {
    ...props,
    kubernetesVersion,
    kubeadm: {
      // Hosts have no image of CoreDNS, and no name server for it, unless a test gives them those.
      skipInitPhases: ['addon/coredns'],
      ...kubeadm,
      ignorePreflightErrors: [...ignorePreflightErrors, ...(kubeadm?.ignorePreflightErrors ?? [])],
    },
    kubelet: { ...kubelet, config: { failCgroupV1, ...kubelet?.config } },
    etcd: etcdTag ? { version: etcdTag, ...etcd } : etcd,
    // There is no apt repository, and root may lack the rights that these two would need.
    hosts: {
      installPackages: false,
      containerdConfig: { plugins: { 'io.containerd.grpc.v1.cri': cri } },
      ...props.hosts,
    },
    // The size of the connection table belongs to the machine.
    [proxyForm]: {
      ...proxy,
      config: { ...proxy?.config, conntrack: { ...proxy?.config?.conntrack, maxPerCore: 0 } },
    },
  };
}

/** Takes a cluster named `lab` to the hosts as a user would, from the operator's working folder. */
export class Deployment extends Workspace {
  constructor(private readonly lab: Lab) {
    super(lab.operator.home, 'lab');
  }

  /** Synthesizes the cluster with the lab's options. `extend` can add pools and patches. */
  public describe(props: LabClusterProps, extend?: (cluster: Cluster) => void): void {
    this.synth((app) => {
      const cluster = new Cluster(app, this.name, withLabOptions(props));
      extend?.(cluster);
    });
  }

  public synth(describe: (app: App) => unknown): void {
    super.synth(describe);
    for (const [file, text] of Object.entries(treeOf(this.dist))) {
      if (text.includes('kind: KubeProxyConfiguration') && !/maxPerCore: 0\b/.test(text)) {
        throw new Error(`${file} would let kube-proxy resize the machine's connection table.`);
      }
    }
  }

  /**
   * Copies the rendered files to the hosts, and then starts their bootstrap scripts all at once.
   * `pools` names the pool of each host that belongs to one.
   */
  public async bootstrap(hosts: LabHost[], pools: Record<string, string> = {}): Promise<void> {
    await Promise.all(hosts.map((host) => host.copyTree(this.tree(pools[host.name] ?? host.name))));
    await Promise.all(hosts.map(runBootstrap));
  }

  /** Applies the manifests as Argo CD would, except that it prunes nothing. */
  public async sync(): Promise<void> {
    const asArgo = ['--server-side', '--force-conflicts', '--field-manager=argocd-controller'];
    await this.lab.kubectl(['apply', ...asArgo, '-f', `${this.dist}/manifests`]);
  }
}

/** Runs a host's bootstrap script. As under cloud-init, its output also goes to /var/log. */
export function runBootstrap(host: LabHost): Promise<string> {
  const deadline = `BOOTSTRAP_TIMEOUT=${(2 * PATIENCE) / 1000}`;
  return host.sh(`${deadline} ${HOST_PATH.bootstrapScript} 2>&1 | tee -a /var/log/bootstrap.log`);
}
