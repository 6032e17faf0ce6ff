export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

const NAMES_SHOWN = 6;

/** `a, b and c`, or `a, b, … and 90 more`. */
export function listed(names: readonly string[]): string {
  const all =
    names.length > NAMES_SHOWN + 1
      ? [...names.slice(0, NAMES_SHOWN), `${names.length - NAMES_SHOWN} more`]
      : names;
  return all.length > 1 ? `${all.slice(0, -1).join(', ')} and ${all.at(-1)}` : all.join('');
}

/** `a, b, c`, or the first few and `and 90 more`. */
export function someOf(names: readonly string[], shown: number = 5): string {
  const more = names.length - shown;
  return names.slice(0, shown).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
