import { DEFAULT_PATH } from '../upstream/defaults';
import { FOLDER, isInFolder } from './layout';

const SCRIPTS = '/usr/local/sbin';
const STATE = '/var/lib/cdk8s-kubeadm';

/** Where the library's own files live on a host. Running hosts have them there, so they never move. */
export const HOST_PATH = {
  scripts: SCRIPTS,
  kubeadmConfig: '/etc/kubernetes/kubeadm.yaml',
  /** On a control plane that joins: the Cluster and Kubelet documents. */
  sharedConfig: '/etc/kubernetes/phases/cluster.yaml',
  /** On a control plane that joins: its own settings, which `kubeadmPhase` completes. */
  phaseSettings: '/etc/kubernetes/phases/node.yaml',
  /** Runs one phase of `kubeadm init` on any control plane, with that host's settings. */
  kubeadmPhase: `${SCRIPTS}/kubeadm-phase`,
  patches: '/etc/kubernetes/patches',
  /** On a control plane: the Secrets of the pools' own tokens. */
  poolTokens: '/etc/kubernetes/pool-tokens.yaml',
  bootstrapScript: `${SCRIPTS}/bootstrap-node.sh`,
  /**
   * While it exists, each boot runs the bootstrap script. `kubeadm reset` empties its folder, so a
   * host that was reset stays out. The kubelet ignores names that start with a dot.
   */
  unfinished: `${DEFAULT_PATH.staticPods}/.bootstrap-unfinished-v1`,
  /** On a node with `addressFrom`: finds its address, and fills that into kubeadm's files. */
  nodeAddress: `${SCRIPTS}/node-address`,
  /** On the init node: what it applies once the API answers. */
  bootstrapFolder: '/etc/kubernetes/bootstrap',
  /** On the init node: a copy of the manifests folder. */
  bootstrapManifests: '/etc/kubernetes/bootstrap/manifests',
  /** On the init node: the Secrets that must exist before the manifests can work. */
  bootstrapSecrets: '/etc/kubernetes/bootstrap/secrets',
  /** The user's own cloud-config. User data has it at its top level, and not as a file. */
  cloudConfig: '/etc/kubernetes/bootstrap/cloud-config.yaml',
  /** On the init node: installs the unattended Helm releases, and hands over to Argo CD. */
  addOnInstaller: '/etc/kubernetes/bootstrap/install-add-ons.sh',
  /** It exists from when that script first starts until it is done. */
  addOnsPending: `${STATE}/add-ons.pending`,
  addOnsDone: `${STATE}/add-ons.done`,
  /** Installs and holds the named packages, or all that the host needs, at the pinned version. */
  installPackages: `${SCRIPTS}/install-kubernetes.sh`,
  /** On a host that runs etcd: etcdctl, snapshots, defragmentation and restore. */
  etcdCare: `${SCRIPTS}/etcd-care`,
  /** On a host behind a proxy: runs a command with the proxy's variables, or sets them if sourced. */
  withProxy: `${SCRIPTS}/with-proxy`,
  /** What the bootstrap script remembers between runs. */
  state: STATE,
  /** The files that an unfinished step replaced, and a script that puts them back. The name has the format. */
  undo: `${STATE}/undo-v1`,
  /** The files that the last finished step replaced. */
  replaced: `${STATE}/replaced-v1`,
  /** Files that had drifted, from before `--overwrite-drift` replaced them. */
  overwritten: `${STATE}/overwritten-v1`,
  /** Who the host is, and the SHA-256 of each file that it was given. */
  record: `${STATE}/record-v1`,
  /** On a control plane: the cluster folders that hosts are at. */
  folders: `${STATE}/folders-v1`,
  /** Held by whoever changes the cluster. It names its owner. */
  lock: '/run/cdk8s-kubeadm.lock',
  /** Locked while packages are installed or kubeadm upgrades, which outlive a broken connection. */
  busy: '/run/cdk8s-kubeadm.busy',
  modules: '/etc/modules-load.d/kubernetes.conf',
  /** It sorts after 99-sysctl.conf, where hardened images turn forwarding off. */
  sysctls: '/etc/sysctl.d/99-zz-kubernetes.conf',
  firewallRules: '/etc/kubernetes/firewall.nft',
  firewallLoader: `${SCRIPTS}/load-cluster-firewall.sh`,
  /** On an etcd host: the config of the kubelet that runs without an API server. */
  standaloneKubeletConfig: '/etc/kubernetes/kubelet-standalone.yaml',
};

export const KUBE_VIP_MANIFEST = `${DEFAULT_PATH.staticPods}/kube-vip.yaml`;
export const ETCD_MANIFEST = `${DEFAULT_PATH.staticPods}/etcd.yaml`;
/** Where `etcd-care stop` keeps it. */
export const STOPPED_ETCD_MANIFEST = `${DEFAULT_PATH.kubernetes}/etcd.yaml.stopped`;

/** What kubeadm reads on a host. None of it acts until a kubeadm command runs. */
export const KUBEADM_FILES = [
  HOST_PATH.kubeadmConfig,
  HOST_PATH.sharedConfig,
  HOST_PATH.phaseSettings,
  HOST_PATH.kubeadmPhase,
];

/** Where a host remembers the files with which something last ran. */
export function stampPath(name: string): string {
  return `${STATE}/${name}.sha256`;
}

/** Whether it is the init node's copy of a manifest or of a chart's values. */
export function isBootstrapCopy(path: string): boolean {
  return [HOST_PATH.bootstrapManifests, `${HOST_PATH.bootstrapFolder}/${FOLDER.helm}`].some(
    (folder) => isInFolder(path, folder),
  );
}
