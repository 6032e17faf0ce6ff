import { ErrorContext, requireKeys } from './errors';

/** Command-line flags by name, without dashes. */
export type Flags = Record<string, string>;

/** Checks flags that a user gave. */
export function requireFlags(place: ErrorContext, field: string, flags: Flags | undefined): Flags {
  const remedy = 'Name the flag without leading dashes, such as "request-timeout".';
  return requireKeys(place, field, flags, /^[A-Za-z0-9][\w.-]*$/, remedy);
}

/**
 * Flags as a container's arguments, leaving out those that are `undefined`. The kubelet would
 * expand `$(NAME)` and `$$` in them, so those are escaped.
 */
export function containerArgs(flags: Record<string, string | undefined>): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}=${containerText(value)}`],
  );
}

/** Text that reaches a container unchanged as an argument or an environment value. */
export function containerText(text: string): string {
  return text.replace(/\$(?=[$(])/g, '$$$$');
}

/** `a=1,b=2`, as `--node-labels` and `--feature-gates` take it. */
export function pairList(pairs: Record<string, string | boolean>): string {
  return Object.entries(pairs)
    .map(([key, value]) => `${key}=${value}`)
    .join(',');
}
