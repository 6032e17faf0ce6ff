import { unique } from '../../core/collections';
import { isData } from '../../core/data';

/** One step of a JSON patch. */
export interface Operation {
  readonly op: 'add' | 'remove' | 'replace';
  readonly path: string;
  readonly value?: unknown;
}

/** The patch that turns one document into another. A key that is `undefined` counts as absent. */
export function diff(from: unknown, to: unknown, path: string = ''): Operation[] {
  if (isData(from) && isData(to)) {
    const [before, after] = [from, to].map((data) => new Map(Object.entries(data)));
    return unique([...before.keys(), ...after.keys()]).flatMap((key) => {
      const step = key.replaceAll('~', '~0').replaceAll('/', '~1');
      return diff(before.get(key), after.get(key), `${path}/${step}`);
    });
  }
  if (Array.isArray(from) && Array.isArray(to)) {
    const changed = from.map((item, index) => diff(item, to[index], `${path}/${index}`));
    // When items have moved, one new list is easier to read than a change to each.
    if (from.length <= to.length && changed.filter((ops) => ops.length > 0).length <= 1) {
      const added = to.slice(from.length).flatMap((item) => diff(undefined, item, `${path}/-`));
      return [...changed.flat(), ...added];
    }
  }
  if (from === to) {
    return [];
  }
  return to === undefined
    ? [{ op: 'remove', path }]
    : [{ op: from === undefined ? 'add' : 'replace', path, value: to }];
}

export function isSame(a: unknown, b: unknown): boolean {
  return diff(a, b).length === 0;
}
