export * from './cluster';
export * from './control-plane';
export * from './guest';
export * from './machine';
export * from './service';
export * from './until';
export * from './vm-lab';
