const QUIET_MS = 500;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';

type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'write'>;

/** One line such as `Rendering hosts: 12/5000`, drawn only on a terminal and once the work is long. */
export class Progress {
  private done = 0;
  private drawn = false;
  private nextDraw = Date.now() + QUIET_MS;

  constructor(
    private readonly label: string,
    private readonly total: number,
    private readonly terminal: Terminal = process.stderr,
  ) {}

  public advance(steps: number = 1): void {
    this.done += steps;
    if (this.terminal.isTTY && process.env.TERM !== 'dumb' && Date.now() >= this.nextDraw) {
      this.terminal.write(`${CLEAR_LINE}${this.label}: ${this.done}/${this.total}`);
      this.drawn = true;
      this.nextDraw = Date.now() + REDRAW_MS;
    }
  }

  /** Removes the line. Call it before anything else is printed, also after a failure. */
  public clear(): void {
    if (this.drawn) {
      this.terminal.write(CLEAR_LINE);
      this.drawn = false;
    }
  }
}

/** `items.map(work)`, with progress. */
export function mapWithProgress<T, R>(
  label: string,
  items: readonly T[],
  work: (item: T) => R,
): R[] {
  const progress = new Progress(label, items.length);
  try {
    return items.map((item) => {
      const result = work(item);
      progress.advance();
      return result;
    });
  } finally {
    progress.clear();
  }
}
