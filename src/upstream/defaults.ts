// What Kubernetes, kubeadm, etcd and containerd use unless they are told otherwise.
import { Cidr, nthAddress } from '../core/address';

export const PORT = {
  apiServer: 6443,
  etcdClient: 2379,
  etcdPeer: 2380,
  etcdMetrics: 2381,
  kubeletHealth: 10248,
  kubeProxyMetrics: 10249,
  kubelet: 10250,
  kubeProxyHealth: 10256,
  controllerManager: 10257,
  cloudControllerManager: 10258,
  scheduler: 10259,
};
export const DEFAULT_NODE_PORTS = '30000-32767';

export const DEFAULT_PATH = {
  kubernetes: '/etc/kubernetes',
  staticPods: '/etc/kubernetes/manifests',
  pki: '/etc/kubernetes/pki',
  /** Where `kubeadm join` saves the cluster's CA. */
  caCertificate: '/etc/kubernetes/pki/ca.crt',
  adminKubeconfig: '/etc/kubernetes/admin.conf',
  superAdminKubeconfig: '/etc/kubernetes/super-admin.conf',
  kubeletKubeconfig: '/etc/kubernetes/kubelet.conf',
  schedulerKubeconfig: '/etc/kubernetes/scheduler.conf',
  controllerManagerKubeconfig: '/etc/kubernetes/controller-manager.conf',
  kubelet: '/var/lib/kubelet',
  kubeletConfig: '/var/lib/kubelet/config.yaml',
  /** kubeadm writes a node's kubelet flags here, once, when the node joins. */
  kubeletFlags: '/var/lib/kubelet/kubeadm-flags.env',
  kubeletCertificates: '/var/lib/kubelet/pki',
  kubeProxyConfig: '/var/lib/kube-proxy',
  etcdData: '/var/lib/etcd',
  containerdConfig: '/etc/containerd/config.toml',
  systemdUnits: '/etc/systemd/system',
};

/** The files from which the kubelet's unit takes more flags. */
export const KUBELET_UNIT_FILE =
  /^\/etc\/((default|sysconfig)\/kubelet$|systemd\/system\/kubelet\.service)/;

export const CONTAINERD_SOCKET = 'unix:///run/containerd/containerd.sock';
export const SERVICE_SUBNET = '10.96.0.0/12';
export const DNS_DOMAIN = 'cluster.local';
export const SYSTEM_NAMESPACE = 'kube-system';

/** The keys of the taints that keep ordinary pods off a node. The first is also a label. */
export const TAINT_KEY = {
  controlPlane: 'node-role.kubernetes.io/control-plane',
  notReady: 'node.kubernetes.io/not-ready',
  networkUnavailable: 'node.kubernetes.io/network-unavailable',
  uninitialized: 'node.cloudprovider.kubernetes.io/uninitialized',
};

/** kubeadm gives the cluster's DNS Service the tenth address of the first service range. */
export function dnsAddressOf(serviceRange: Cidr): string | undefined {
  return nthAddress(serviceRange, 10);
}
