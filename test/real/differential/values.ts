// The values that mutations try: general ones for each type, and words from the program's help.
import { Setting } from './settings';

/** A seeded source of choices (the mulberry32 generator). */
export class Dice {
  constructor(private state: number) {}

  public chance(probability: number): boolean {
    return this.next() < probability;
  }

  public pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() * items.length)];
  }

  private next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
}

interface Samples {
  readonly type: RegExp;
  readonly wellFormed: unknown[];
  readonly malformed: unknown[];
}

const SAMPLES: Samples[] = [
  { type: /^bool/, wellFormed: [true, false], malformed: ['yes', 'off', 'enabled', ''] },
  {
    type: /^u?int|^Level/,
    wellFormed: [-5, -1, 0, 1, 2, 7, 40, 90, 150, 5000, 70000, 2000000],
    malformed: [1.5, 'ten', '8Gi', '30s', '1,000', '', 1e20],
  },
  { type: /^float/, wellFormed: [-1, 0, 0.001, 0.5, 1, 2.5, 300], malformed: ['50%', '0,5', ''] },
  {
    type: /^duration/,
    wellFormed: ['-5s', '0s', '200ms', '1s', '3s', '12s', '45s', '10m', '2h', '9000h'],
    malformed: ['30', '1d', '5min', '1H', ''],
  },
  { type: /^quantity/, wellFormed: ['0', '1Mi', '500k', '-1'], malformed: ['1MB', '1 Gi', 'much'] },
  {
    type: /^ip$/,
    wellFormed: ['0.0.0.0', '127.0.0.1', '192.0.2.10', '::'],
    malformed: ['localhost', '192.0.2.10:443', '192.0.2.0/24', '192.0.2'],
  },
  { type: /^time/, wellFormed: ['2040-01-01T00:00:00Z'], malformed: ['2040-01-01', 'tomorrow'] },
];

const TEXTS = [
  ...['', 'example', 'Example_1', 'two words', 'a.example.com', 'a.example.com:8443', '*', 'a,b'],
  ...['https://a.example.com', 'http://127.0.0.1:2399', 'a=b', '5', '10Mi', '15%', '1h', '0-1'],
  ...['192.0.2.10', '127.0.0.1:10299', '10.50.0.0/16', 'fd00::/112', '/var/lib/example', 'true'],
];
const MAP_KEYS = ['example', 'example.com/role', 'Bad Key', 'cpu', 'memory', 'memory.available'];
const MAP_VALUES = ['true', 'example', '1', '500m', '1Gi', '1GB', '10%', '120%', '-1', '90s', ''];

/** The name with one slip of the hand. */
export function misspell(name: string, dice: Dice): string {
  const at = dice.pick([...name].map((_, index) => index).slice(1)) ?? 0;
  const [before, after] = [name.slice(0, at), name.slice(at)];
  const slip = dice.pick([`${before}${after[0]}${after}`, `${name}s`, before + after.slice(1)]);
  return /^\w/.test(slip) ? slip : `x${name}`;
}

export function valueFor(setting: Setting, dice: Dice): { value: unknown; malformed: boolean } {
  const samples = SAMPLES.find(({ type }) => type.test(setting.type));
  if (samples) {
    const malformed = dice.chance(0.2);
    return { value: dice.pick(malformed ? samples.malformed : samples.wellFormed), malformed };
  }
  const words = wordsIn(setting.help);
  if (/map|stringToString/i.test(setting.type)) {
    const pairs = words.filter((word) => /^[^=<]+[=<]/.test(word));
    const known = pairs.length > 0 && dice.chance(0.7);
    const key = known ? dice.pick(pairs).split(/[=<]/)[0] : dice.pick(MAP_KEYS);
    const item = /feature-?gates/i.test(setting.name) ? dice.chance(0.5) : dice.pick(MAP_VALUES);
    const separator = /eviction-(hard|soft)$/.test(setting.name) ? '<' : '=';
    return {
      value: setting.path ? { [key]: item } : `${key}${separator}${item}`,
      malformed: false,
    };
  }
  const word = words.length > 0 && dice.chance(0.6) ? dice.pick(words) : undefined;
  const text =
    word === undefined ? dice.pick(TEXTS) : dice.chance(0.25) ? misspell(word, dice) : word;
  return { value: text, malformed: false };
}

/** What looks like a value in a help text: quoted words, listed words, and pairs. */
function wordsIn(help: string): string[] {
  const quoted = [...help.matchAll(/["'[]([^\s"'[\]]+)["'\]]/g)].map((match) => match[1]);
  const listed = [...help.matchAll(/[:(] ?((?:[\w./-]+(?:, ?| or ))+[\w/-]+)/g)].flatMap((match) =>
    match[1].split(/, ?| or /),
  );
  const pairs = help.replace(/\w+:(?=\w+=true)/g, '').match(/[\w./]+[=<][\w%]+/g) ?? [];
  return [...new Set([...quoted, ...listed, ...pairs])].filter((word) => !/^\/dev\b/.test(word));
}
