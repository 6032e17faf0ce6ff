export type { Finding, Waiver } from './core/finding';
export { ClusterOutput } from './output/cluster-output';
export { ConfigDocument } from './output/document';
export * from '../imports';
export * from './cloud';
export * from './network';
