export * from './calico';
export type { CniChartOptions } from './chart';
export * from './cilium';
export { Cni } from './cni';
export * from './flannel';
export type { KubeVipOptions } from './kube-vip';
