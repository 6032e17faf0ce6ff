/** Hands the items back one by one, and may show how far the work on them has come. */
export type Progress = <T>(label: string, items: readonly T[]) => Iterable<T>;

export const NO_PROGRESS: Progress = (_, items) => items;
