export { ClusterModel } from './cluster';
export { commaList, extraArgs, type Flag, FlagSet, goBoolean } from './flags';
export { type ClusterFile, Host } from './layout';
export { Node } from './node';
export { documentsOfFlag, hostPathOf, type Program, type ProgramName } from './program';
export { Container, type Mount, Workload } from './workload';
