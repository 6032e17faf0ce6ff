import { addIfNew } from '../core/collections';
import type { ClusterModel } from './cluster';
import { Program, ProgramName } from './program';
import { Value } from './read/value';

/** A value that may come from a config field or from a flag. */
export interface Setting {
  readonly text: string;
  readonly at: Value;
}

/**
 * A program's setting, from its flag or its config. The kubelet prefers the flag, and kube-proxy
 * ignores flags once it has a config. A list is joined with commas.
 */
export function settingOf(program: Program, flag: string, ...path: string[]): Setting | undefined {
  const given =
    program.name === 'kube-proxy' && program.config ? undefined : program.flags.get(flag);
  if (given) {
    return given.value === undefined ? undefined : { text: given.value, at: given.at };
  }
  const at = path.length > 0 ? program.config?.get(...path) : undefined;
  const text = Array.isArray(at?.raw) ? at.items.map((item) => item.text).join(',') : at?.text;
  return at && text ? { text, at } : undefined;
}

/** That setting over every instance of a program. One that nodes share is given once. */
export function settingsOf(
  cluster: ClusterModel,
  name: ProgramName,
  flag: string,
  ...path: string[]
): Setting[] {
  const configs = new Set<Value | undefined>();
  return cluster
    .programsNamed(name)
    .filter(({ flags, config }) => flags.has(flag) || addIfNew(configs, config))
    .flatMap((program) => settingOf(program, flag, ...path) ?? []);
}
