export { Cni } from './cni';
export * from './flannel';
export type { KubeVipOptions } from './kube-vip';
