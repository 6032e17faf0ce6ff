// What a secret looks like, and how each kind of output hides one.

const TOKEN = '[a-z0-9]{6}\\.[a-z0-9]{16}';

export const WHOLE_BOOTSTRAP_TOKEN = new RegExp(`^${TOKEN}$`);
/** Two words of a token's lengths, such as a host name's labels, are told apart by having no digit. */
export const BOOTSTRAP_TOKEN = new RegExp(`(?<![\\w./-])(?=.{7}[a-z]*\\d)${TOKEN}(?![\\w./-])`);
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

const IN_SOURCE = [
  new RegExp(`(?<![\\w./-])${TOKEN}(?![\\w/-])`, 'gi'),
  /(?<![\w]|sha256:)[0-9a-f]{32,}\b/gi,
  /(?<![\w+/])(?=[\w+/]{0,40}[A-Z])(?=[\w+/]{0,40}\d)[A-Za-z0-9+/]{40,}=*/g,
  /(?<=:\/\/[^\s/:@]{1,99}:)[^\s/@]+(?=@)/g,
];
const IN_VALUE = /(?<=\/\/)[^/@\s]+(?=@)|(?<=\b\w{6}\.)[a-z\d]{16}\b|\b[\da-f]{64}\b/g;
const IN_NOTE = new RegExp(
  `\\b${TOKEN}\\b(?![.-]\\w)|\\b[0-9a-f]{64}\\b|[^\\s/@]+:[^\\s/@]+@`,
  'g',
);

/** For lines of a user's file: hides whatever is shaped like a token, a key or a URL's password. */
export function redactSource(text: string): string {
  return IN_SOURCE.reduce((rest, shape) => rest.replace(shape, MASK), text);
}

/** For a value that a finding quotes. A token keeps its public id. */
export function redactValue(text: string): string {
  return text.replace(IN_VALUE, '***');
}

/** For the notes of `import`, which a secret can reach as a mistyped field name. */
export function redactNote(text: string): string {
  return text.replace(IN_NOTE, '<hidden>');
}
