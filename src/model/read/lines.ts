import { Event, EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE } from 'js-yaml';
import { LIMITS } from './limits';
import { Key } from './value';

interface Spot {
  /** Where its key starts or, in a list, the item itself. */
  offset: number;
  /** For a `|` block, where its first line starts. */
  blockOffset?: number;
  children?: Map<Key, Spot>;
}

/** Marks a path that goes on inside a multi-line string: `[..., INTO_TEXT, 3]` is its third line. */
export const INTO_TEXT = '\0line';

/** The line of each field in a piece of YAML that is known to parse. */
export class LineIndex {
  private readonly roots: Spot[] = [];
  private readonly lineStarts = [0];
  private readonly anchors = new Map<string, Spot>();
  private readonly events: Event[];
  private next = 0;
  /** Where the last scalar ended. */
  private end = 0;

  constructor(private readonly text: string) {
    this.events = parseEvents(text, { maxDepth: LIMITS.depth });
    while (this.next < this.events.length) {
      if (this.events[this.next++].type === EVENT_ID.DOCUMENT) {
        this.roots.push(this.readNode(0));
      }
    }
    for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) {
      this.lineStarts.push(at + 1);
    }
  }

  /** Counted from 0. */
  public lineOf(document: number, path: readonly Key[]): number {
    let spot = this.roots[document];
    for (const [index, key] of path.entries()) {
      if (key === INTO_TEXT && spot.blockOffset !== undefined) {
        return this.lineAt(spot.blockOffset) + Number(path[index + 1]) - 1;
      }
      const child = spot.children?.get(key) ?? spot.children?.get('<<')?.children?.get(key);
      if (!child) {
        break;
      }
      spot = child;
    }
    return this.lineAt(spot.offset);
  }

  private readNode(fallback: number): Spot {
    const event = this.events[this.next++];
    if (event === undefined || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) {
      return { offset: fallback };
    }
    const anchor = this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      return { ...this.anchors.get(anchor), offset: event.anchorStart };
    }
    if (event.type === EVENT_ID.SCALAR) {
      const offset = event.valueStart < 0 ? fallback : event.valueStart;
      this.end = Math.max(this.end, event.valueEnd);
      return event.style === SCALAR_STYLE.LITERAL_BLOCK
        ? { offset, blockOffset: offset }
        : { offset };
    }
    const children = new Map<Key, Spot>();
    const spot = { offset: event.start, children };
    this.anchors.set(anchor, spot);
    while (this.events[this.next].type !== EVENT_ID.POP) {
      const first = this.events[this.next];
      const isBareDash =
        event.type === EVENT_ID.SEQUENCE && first.type === EVENT_ID.SCALAR && first.valueStart < 0;
      const node = this.readNode((isBareDash && this.nextDash()) || event.start);
      if (event.type === EVENT_ID.SEQUENCE) {
        children.set(children.size, node);
      } else {
        const key = first.type === EVENT_ID.SCALAR ? getScalarValue(this.text, first) : '';
        children.set(key, { ...this.readNode(node.offset), offset: node.offset });
      }
    }
    this.next++;
    return spot;
  }

  /** An empty item has no place of its own in the parser's events. */
  private nextDash(): number | undefined {
    const dash = /^[ \t]*-[ \t]*(#|$)/gm;
    dash.lastIndex = this.end;
    const at = dash.exec(this.text)?.index;
    this.end = (at ?? this.text.length) + 1;
    return at;
  }

  private lineAt(offset: number): number {
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      [low, high] = this.lineStarts[middle] <= offset ? [middle, high] : [low, middle - 1];
    }
    return low;
  }
}
