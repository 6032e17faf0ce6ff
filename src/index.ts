export * from '../imports';

export type { Finding, Waiver } from './core/finding';
export type { HostMount } from './core/mount';
export { ClusterOutput } from './output/cluster-output';
export { ConfigDocument } from './output/document';
export * from './output/host-file';

export * from './argocd/application';
export * from './argocd/application-set';
export type { ArgoCdOptions } from './argocd/source';
export * from './cloud';
export * from './etcd/etcd-cluster';
export * from './etcd/options';
export * from './host/options';
export type { KubeProxySettings } from './kube-proxy/config';
export * from './kube-proxy/kube-proxy';
export * from './kube-proxy/options';
export * from './kube-proxy/service';
export * from './kubeadm/init';
export * from './kubeadm/join';
export * from './kubeadm/options';
export * from './network';
export * from './security/options';

export * from './cluster/cluster';
export * from './cluster/props';

export * from './adopt/kubeadm-import';
