import { Range } from '../../model/ranges';

export function sameRanges(a: readonly Range[], b: readonly Range[]): boolean {
  const spell = (ranges: readonly Range[]): string =>
    ranges
      .map(({ cidr }) => `${cidr.first}/${cidr.prefix}`)
      .sort()
      .join();
  return spell(a) === spell(b);
}

export function titles(ranges: readonly Range[]): string {
  return ranges.map(({ title }) => title).join(' and ');
}
