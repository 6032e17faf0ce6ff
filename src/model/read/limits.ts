/** Far above any real file. Past one of these, the reader refuses the file at once. */
export const LIMITS = {
  bytes: 64 * 1024 * 1024,
  depth: 100,
  /** How many values the aliases of one file may add. */
  aliasedValues: 100_000,
};

export const TOO_LARGE = `The file is larger than the limit of ${LIMITS.bytes / 1024 / 1024} MiB.`;
export const TOO_DEEP = `The nesting is deeper than the limit of ${LIMITS.depth} levels.`;
export const TOO_MANY_ALIASES = `The aliases expand to more than the limit of ${LIMITS.aliasedValues} values.`;

/** Walks the documents of one file as the rules will, and gives up as soon as that costs too much. */
export class AliasBudget {
  private left = LIMITS.aliasedValues;

  /** The limit that the document breaks, if any. `written` is how many values its text spells out. */
  public spend(document: unknown, written: number): string | undefined {
    const before = this.left;
    this.left += written;
    const broken = this.walk(document, 0);
    this.left = Math.min(this.left, before);
    return broken;
  }

  private walk(value: unknown, depth: number): string | undefined {
    // A long text that is repeated costs the rules as much as many short ones.
    this.left -= typeof value === 'string' ? 1 + (value.length >> 12) : 1;
    if (this.left < 0) {
      return TOO_MANY_ALIASES;
    }
    if (depth > LIMITS.depth) {
      return TOO_DEEP;
    }
    for (const child of typeof value === 'object' && value !== null ? Object.values(value) : []) {
      const broken = this.walk(child, depth + 1);
      if (broken) {
        return broken;
      }
    }
    return undefined;
  }
}
