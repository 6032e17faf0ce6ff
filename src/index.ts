export * from '../imports';

export type { Finding, Waiver } from './core/finding';
export type { HostMount } from './upstream/mount';
export { ClusterOutput } from './synth/cluster-output';
export { ConfigDocument } from './synth/document';
export * from './constructs/host/constants';
export * from './constructs/host/host-file';
export * from './constructs/host/systemd-unit';

export * from './constructs/argocd/application';
export * from './constructs/argocd/application-set';
export type { ArgoCdInstallOptions } from './constructs/argocd/install';
export type { ArgoCdOptions } from './constructs/argocd/source';
export * from './constructs/cloud';
export * from './constructs/dns/options';
export * from './constructs/etcd/etcd-cluster';
export * from './constructs/etcd/options';
export * from './constructs/helm/helm-addon';
export type { HelmOptions } from './synth/helm-download';
export * from './synth/host/network-options';
export * from './synth/host/options';
export * from './synth/host/package-options';
export type { KubeProxySettings } from './constructs/kube-proxy/config';
export * from './constructs/kube-proxy/kube-proxy';
export * from './constructs/kube-proxy/options';
export * from './constructs/kube-proxy/service';
export * from './constructs/kubeadm/init';
export * from './constructs/kubeadm/join';
export * from './constructs/kubeadm/options';
export * from './constructs/network';
export * from './constructs/security/options';

export * from './constructs/cluster/cluster';
export * from './constructs/cluster/cluster-host';
export * from './constructs/cluster/props';

export * from './operations/import/kubeadm-import';
