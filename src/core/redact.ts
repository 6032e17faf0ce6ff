// What a secret looks like, and how all output hides one.

export const WHOLE_BOOTSTRAP_TOKEN = /^[a-z0-9]{6}\.[a-z0-9]{16}$/;
/** Two words of a token's lengths, such as a host name's labels, are told apart by having no digit. */
export const BOOTSTRAP_TOKEN = /(?<![\w./-])[a-z0-9]{6}\.(?=[a-z]*\d)[a-z0-9]{16}(?![\w./-])/;
/** A password in a URL or a proxy address, or the start of a private key. */
export const CREDENTIAL = /:\/\/[^\s/@]+(:\S*)?@|^[^\s/:@]+:[^\s/@]+@(?!sha\d)|PRIVATE KEY-----/;
export const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----\s*[A-Za-z0-9+/]{16}/;

const SECRET_NAME =
  /(token|passw(or)?d|secret|credentials?|(certificate|api|access|secret|private)[-_]?key|key-data)$/i;
/** These end like the name of a secret, but name one or switch one on. */
const HARMLESS_NAME =
  /existing|pull|automount|^use[-_]|initial-cluster|auth-token$|^(secret|bootstrapToken)$/;

/** Whether a field, flag or variable of this name holds a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !HARMLESS_NAME.test(name);
}

export const MASK = '********';

/** Where a secret stands inside longer text. Every repeat is bounded, so a search takes linear time. */
export const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,99}:)[^\s/]{1,256}(?=@)/g;
export const URL_TOKEN =
  /(?<=[?&][\w-]{0,20}(?:token|password|secret|api_?key|sig|signature)=)[^\s&"']{1,4096}/gi;
export const BEARER_VALUE =
  /(?<=\b(?:Bearer|Authorization: Basic) )(?![a-z]{1,12}\b(?![.-]\w))[\w.~+/=-]{6,4096}/g;

const SHAPES = [
  /(?<=PRIVATE KEY-----)(?:\\n|[\sA-Za-z0-9+/=]){16,}/g,
  // A token keeps its public id. A field's name in camel case is none.
  /(?<=(?<![\w./-])[A-Za-z0-9]{6}\.)(?![A-Za-z]{16}(?<![a-z]{16}))[A-Za-z0-9]{16}(?![\w/-])/g,
  /(?<![\w]|sha256:)[0-9a-f]{32,}\b/gi,
  // Not a path, which has neither "+" nor "=".
  /(?<![\w+/.-])(?=[\w+/]{0,40}[A-Z])(?=[\w+/]{0,40}\d)(?!\/[\w/]{0,256}(?![\w+/=]))[A-Za-z0-9+/]{40,}=*/g,
  URL_PASSWORD,
  /(?<=https?:\/\/)[^\s/:@]{1,256}(?=@)/g,
  /(?<=(?:^|[\s"'=])[\w.-]{1,99}:)[^\s/@"']{1,256}(?=@(?!sha\d))/g,
  URL_TOKEN,
  BEARER_VALUE,
];

/** Hides whatever is shaped like a secret. Findings, errors, plans, logs and notes all go through it. */
export function redact(text: string): string {
  const hide = (found: string): string => (found.includes('<secret:') ? found : MASK);
  return SHAPES.reduce((rest, shape) => rest.replace(shape, hide), text);
}

const ASSIGNED_NAME = /(?<![\w.<-])([\w.-]{1,99})["']?(?:: +|:(?=")| *= *)/g;
const ASSIGNED_VALUE = /"[^"\n]*"?|'[^'\n]*'?|[^\s,{}[\]|>]+/y;

/** A value that is given to a name, as in YAML, JSON, TOML, a flag or a variable. */
export interface Assignment {
  readonly name: string;
  readonly value: string;
  /** Where the value starts. */
  readonly index: number;
}

/** Those whose name is that of a secret, also inside another's value. */
export function* secretAssignments(text: string): Iterable<Assignment> {
  let end = 0;
  for (const { 0: head, 1: name, index: start } of text.matchAll(ASSIGNED_NAME)) {
    const index = start + head.length;
    if (start >= end && (name === 'secret' || isSecretName(name))) {
      ASSIGNED_VALUE.lastIndex = index;
      const [value = ''] = ASSIGNED_VALUE.exec(text) ?? [];
      end = index + value.length;
      if (value !== '' && !value.includes('<secret:')) {
        yield { name, value, index };
      }
    }
  }
}

/** For lines of a file, where a value's name tells too. In prose it would not. */
export function redactSource(text: string): string {
  let [result, from] = ['', 0];
  for (const { value, index } of secretAssignments(text)) {
    result += text.slice(from, index) + MASK;
    from = index + value.length;
  }
  return redact(result + text.slice(from));
}

/** Hides these very texts, the longest first. Its time does not grow with their number. */
export function redactorOf(secrets: Iterable<string>): (text: string) => string {
  const known = new Set([...secrets].filter((secret) => secret !== ''));
  const lengths = [...new Set([...known].map(({ length }) => length))].sort((a, b) => b - a);
  const shortest = lengths.at(-1) ?? 0;
  const starts = new Set([...known].map((secret) => secret.slice(0, shortest)));
  return (text) => {
    let [result, from] = ['', 0];
    for (let at = 0; at < text.length; at = Math.max(at + 1, from)) {
      const length =
        starts.has(text.slice(at, at + shortest)) &&
        lengths.find((each) => at + each <= text.length && known.has(text.slice(at, at + each)));
      if (length) {
        result += text.slice(from, at) + MASK;
        from = at + length;
      }
    }
    return result + text.slice(from);
  };
}
