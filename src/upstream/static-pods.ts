// The static pods that kubeadm writes. test/real compares these facts with its real output.

export type StaticPodName =
  'kube-apiserver' | 'kube-controller-manager' | 'kube-scheduler' | 'etcd';

const varying = (names: string): Record<string, undefined> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, undefined]));

/** The flags that some minor of kubeadm sets by itself, with the value where that never varies. */
export const KUBEADM_FLAGS: Record<StaticPodName, Record<string, string | undefined>> = {
  'kube-apiserver': {
    ...varying(`advertise-address client-ca-file etcd-cafile etcd-certfile etcd-keyfile etcd-servers
      kubelet-client-certificate kubelet-client-key proxy-client-cert-file proxy-client-key-file
      requestheader-allowed-names requestheader-client-ca-file requestheader-extra-headers-prefix
      requestheader-group-headers requestheader-username-headers secure-port service-account-issuer
      service-account-key-file service-account-signing-key-file service-cluster-ip-range
      tls-cert-file tls-private-key-file`),
    'allow-privileged': 'true',
    'authorization-mode': 'Node,RBAC',
    'enable-admission-plugins': 'NodeRestriction',
    'enable-bootstrap-token-auth': 'true',
    'kubelet-preferred-address-types': 'InternalIP,ExternalIP,Hostname',
  },
  'kube-controller-manager': {
    ...varying(`allocate-node-cidrs authentication-kubeconfig authorization-kubeconfig client-ca-file
      cluster-cidr cluster-name cluster-signing-cert-file cluster-signing-key-file kubeconfig
      requestheader-client-ca-file root-ca-file service-account-private-key-file
      service-cluster-ip-range`),
    'bind-address': '127.0.0.1',
    controllers: '*,bootstrapsigner,tokencleaner',
    'leader-elect': 'true',
    'use-service-account-credentials': 'true',
  },
  'kube-scheduler': {
    ...varying('authentication-kubeconfig authorization-kubeconfig kubeconfig'),
    'bind-address': '127.0.0.1',
    'leader-elect': 'true',
  },
  etcd: {
    ...varying(`advertise-client-urls cert-file data-dir experimental-initial-corrupt-check
      experimental-watch-progress-notify-interval feature-gates initial-advertise-peer-urls
      initial-cluster initial-cluster-state key-file listen-client-urls listen-metrics-urls
      listen-peer-urls name peer-cert-file peer-key-file peer-trusted-ca-file trusted-ca-file
      watch-progress-notify-interval`),
    'client-cert-auth': 'true',
    'peer-client-cert-auth': 'true',
    'snapshot-count': '10000',
  },
};

/** Without these a program cannot take its place in the cluster. Any one of an inner list will do. */
export const VITAL_FLAGS: Record<StaticPodName, string[][]> = {
  'kube-apiserver': [['etcd-servers'], ['service-account-issuer'], ['client-ca-file']],
  'kube-controller-manager': [['kubeconfig']],
  'kube-scheduler': [['kubeconfig', 'config']],
  etcd: [
    ['data-dir', 'config-file'],
    ['cert-file', 'config-file'],
  ],
};

/** The volumes that the API server and the controller-manager get only on some hosts or minors. */
export const OPTIONAL_VOLUME = /^(etc-|usr-|etcd-certs|flexvolume-dir$)/;

/** The lists of a Pod that a strategic patch merges, and the field by which it matches their items. */
export const POD_MERGE_KEYS = {
  containers: 'name',
  initContainers: 'name',
  env: 'name',
  ports: 'containerPort',
  volumeMounts: 'mountPath',
  volumes: 'name',
};
