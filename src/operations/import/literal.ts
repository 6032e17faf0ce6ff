import { isData } from '../../core/data';

const WIDTH = 100;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** Whatever ends a line, is invisible, or reorders the text around it. */
const UNPRINTABLE = /[\p{C}\p{Zl}\p{Zp}]|(?! )\p{Zs}/gu;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** A function call among the values. */
export class Call {
  constructor(
    public readonly callee: string,
    public readonly args: unknown[],
  ) {}
}

/**
 * A value as TypeScript, on one line if that fits. It starts `used` columns into a line that is
 * indented by `indent`. Text from the user's files only ever appears inside string literals.
 */
export function literal(value: unknown, indent: string = '', used: number = 0): string {
  const line = inline(value);
  const fits = used + line.length < WIDTH && !isTable(value);
  if (fits || typeof value !== 'object' || value === null) {
    return line;
  }
  const inner = `${indent}  `;
  const block = (open: string, items: [string, unknown][], close: string): string => {
    const lines = items.map(
      ([key, item]) => `${inner}${key}${literal(item, inner, inner.length + key.length)},\n`,
    );
    return items.length === 0 ? open + close : `${open}\n${lines.join('')}${indent}${close}`;
  };
  const unnamed = (items: unknown[]): [string, unknown][] => items.map((item) => ['', item]);
  if (value instanceof Call) {
    const { callee, args } = value;
    const last = args.at(-1);
    if (typeof last !== 'object' || last instanceof Call) {
      return block(`${callee}(`, unnamed(args), ')');
    }
    const before = args.slice(0, -1).map((arg) => `${inline(arg)}, `);
    return `${callee}(${before.join('')}${literal(last, indent, WIDTH)})`;
  }
  return Array.isArray(value) ? block('[', unnamed(value), ']') : block('{', fieldsOf(value), '}');
}

function inline(value: unknown): string {
  if (value instanceof Call) {
    return `${value.callee}(${value.args.map(inline).join(', ')})`;
  }
  if (Array.isArray(value)) {
    return `[${value.map(inline).join(', ')}]`;
  }
  if (isData(value)) {
    const fields = fieldsOf(value).map(([key, item]) => key + inline(item));
    return fields.length === 0 ? '{}' : `{ ${fields.join(', ')} }`;
  }
  return typeof value === 'string' ? quoted(value) : String(value);
}

/** Whether it holds a list of several records, which reads best with one to a line. */
function isTable(value: unknown): boolean {
  const items = typeof value === 'object' && value !== null ? Object.values(value) : [];
  const isRecord = (item: unknown): boolean =>
    isData(item) && !(item instanceof Call) && fieldsOf(item).length > 1;
  return (Array.isArray(value) && items.length > 1 && items.every(isRecord)) || items.some(isTable);
}

function fieldsOf(data: object): [string, unknown][] {
  return Object.entries(data)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => [`${keyOf(key)}: `, item]);
}

function keyOf(key: string): string {
  // Written plainly, even in quotes, this one would set the object's prototype.
  if (key === '__proto__') {
    return `[${quoted(key)}]`;
  }
  return IDENTIFIER.test(key) ? key : quoted(key);
}

function quoted(text: string): string {
  const escaped = text
    .replace(/[\\']/g, '\\$&')
    .replace(UNPRINTABLE, (char) => ESCAPES[char] ?? `\\u{${char.codePointAt(0)?.toString(16)}}`);
  return `'${escaped}'`;
}
