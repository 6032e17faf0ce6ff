export { CloudControllerManager } from './controller-manager';
export type { CloudControllerManagerOptions, CloudControllerManagerProps } from './options';
export { CloudProvider } from './provider';
export * from './providers/generic';
export * from './providers/hetzner';
export * from './providers/hetzner-options';
