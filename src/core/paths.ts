import { Place, requireMatch } from './errors';

/** Where things live on a host. Synthesis, the rules and the CLI must agree on these. */
export const HOST_PATH = {
  kubeadmConfig: '/etc/kubernetes/kubeadm.yaml',
  /** On a control plane that joins: the Cluster and Kubelet documents. */
  sharedConfig: '/etc/kubernetes/phases/cluster.yaml',
  /** On a control plane that joins: its own settings, which `kubeadmPhase` completes. */
  phaseSettings: '/etc/kubernetes/phases/node.yaml',
  /** Runs one phase of `kubeadm init` on any control plane, with that host's settings. */
  kubeadmPhase: '/usr/local/sbin/kubeadm-phase',
  patches: '/etc/kubernetes/patches',
  staticPods: '/etc/kubernetes/manifests',
  pki: '/etc/kubernetes/pki',
  adminKubeconfig: '/etc/kubernetes/admin.conf',
  bootstrapScript: '/usr/local/sbin/bootstrap-node.sh',
  /** On the first control plane: a copy of the manifests folder. */
  bootstrapManifests: '/etc/kubernetes/bootstrap/manifests',
  /** On the first control plane: the Secrets that must exist before the manifests can work. */
  bootstrapSecrets: '/etc/kubernetes/bootstrap/secrets',
  /** Installs and holds the named packages, or all that the host needs, at the pinned version. */
  installPackages: '/usr/local/sbin/install-kubernetes.sh',
  /** On a host that runs etcd: etcdctl, snapshots, defragmentation and restore. */
  etcdCare: '/usr/local/sbin/etcd-care',
  /** What the bootstrap script remembers between runs. */
  state: '/var/lib/cdk8s-kubeadm',
  firewallRules: '/etc/kubernetes/firewall.nft',
  firewallLoader: '/usr/local/sbin/load-cluster-firewall.sh',
  containerdConfig: '/etc/containerd/config.toml',
  /** On an etcd host: the config of the kubelet that runs without an API server. */
  standaloneKubeletConfig: '/etc/kubernetes/kubelet-standalone.yaml',
};

export const FIREWALL_TABLE = 'inet cdk8s_kubeadm';
export const CONTAINERD_SOCKET = 'unix:///run/containerd/containerd.sock';

const FOLDER_NAME = /^[A-Za-z0-9]([\w.-]{0,238}[A-Za-z0-9])?$/;
const ABSOLUTE_PATH = /^(\/(?!\.\.?(\/|$))[\w.+@:=,-]{1,255})+$/;

export function isFolderName(name: string): boolean {
  return FOLDER_NAME.test(name);
}

export function isHostPath(path: string): boolean {
  return ABSOLUTE_PATH.test(path);
}

/** A name that becomes a folder or file of the output. */
export function requireFolderName(place: Place, field: string, name: string): string {
  const remedy =
    'It names a folder of the output: use letters, digits, "-", "_" and ".", and begin and end with a letter or digit.';
  return requireMatch(place, field, name, FOLDER_NAME, remedy);
}

/** A path that stays inside its host's folder and needs no quoting in shell or systemd. */
export function requireHostPath(place: Place, field: string, path: string): string {
  const remedy =
    'Use an absolute path such as "/etc/example.conf", of letters, digits and _.+@:=,- with no ".." and no trailing "/".';
  return requireMatch(place, field, path, ABSOLUTE_PATH, remedy);
}
