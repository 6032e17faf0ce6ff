export * from './deployment';
export * from './host';
export * from './lab';
export * from './plain-kubeadm';
export * from './settings';
export * from './suite';
export * from './until';
export * from './web';
