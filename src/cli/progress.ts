import { NO_PROGRESS, Progress } from '../core/progress';

const QUIET_MS = 500;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';

type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'write'>;

/** One line such as `Rendering hosts: 12/5000`, drawn only on a terminal and once the work is long. */
export function terminalProgress(terminal: Terminal = process.stderr): Progress {
  if (!terminal.isTTY || process.env.TERM === 'dumb') {
    return NO_PROGRESS;
  }
  return function* (label, items) {
    let nextDraw = Date.now() + QUIET_MS;
    let isDrawn = false;
    try {
      for (const [index, item] of items.entries()) {
        yield item;
        if (Date.now() >= nextDraw) {
          terminal.write(`${CLEAR_LINE}${label}: ${index + 1}/${items.length}`);
          isDrawn = true;
          nextDraw = Date.now() + REDRAW_MS;
        }
      }
    } finally {
      if (isDrawn) {
        terminal.write(CLEAR_LINE);
      }
    }
  };
}
