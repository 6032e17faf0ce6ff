import type { kubeadm } from '../../../imports';
import { copy, isData, nonEmpty } from '../../core/data';
import { InputError } from '../../core/errors';
import { containerText, Flags, requireFlags } from '../../core/flags';

/** Whether one of the constructs' own checks lets a value through. */
export function isAccepted(check: () => unknown): boolean {
  try {
    check();
    return true;
  } catch (error) {
    if (error instanceof InputError) {
      return false;
    }
    throw error;
  }
}

/** The flags as a map, unless one is repeated or has a name that a map of flags cannot. */
export function flagMap(args: readonly kubeadm.Arg[] = []): Flags | undefined {
  const flags: Flags = Object.fromEntries(args.map(({ name, value }) => [name, value ?? '']));
  const isComplete = Object.keys(flags).length === args.length;
  return isComplete && isAccepted(() => requireFlags('', '', flags)) ? flags : undefined;
}

/** The same for a container. The typed options would escape a `$(NAME)` that is meant to expand. */
export function containerFlagMap(args: readonly kubeadm.Arg[] = []): Flags | undefined {
  return args.every(({ value = '' }) => containerText(value) === value) ? flagMap(args) : undefined;
}

/** A section of options without what is `undefined`, or `undefined` when that is all of it. */
export function section<T extends object>(options: T): T | undefined {
  return nonEmpty(copy(options));
}

/** A copy without the field at a path. */
export function without<T>(data: T, [key, ...below]: string[]): T {
  if (!isData(data)) {
    return data;
  }
  return { ...data, [key]: below.length === 0 ? undefined : without(data[key], below) };
}

/** `stem`, or else the first of `stem-2`, `stem-3` and so on that is not taken. */
export function freeName(stem: string, taken: ReadonlySet<string | undefined>): string {
  let name = stem;
  for (let count = 2; taken.has(name); count++) {
    name = `${stem}-${count}`;
  }
  return name;
}
