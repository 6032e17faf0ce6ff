export { type DecodedFile, decodeFile } from './decode';
export { type Problem, readEmbedded, type ReadFile, readFile } from './file';
export { isConfig, isKubeadmConfig, mentionsConfig } from './kinds';
export { LIMITS } from './limits';
export { Document, Value } from './value';
