// Placeholders stand for secrets in host files until `render` fills them.

/** A name, and `|url` for a value that is percent-encoded first. */
const ANYWHERE = /<secret:([A-Za-z0-9][\w.-]*)(\|url)?>/g;
const WHOLE = /^<secret:([A-Za-z0-9][\w.-]*)>\n?$/;

export type Authority = 'cluster' | 'etcd';
export type KeyPairPart = 'crt' | 'key';
/** A whole bootstrap token, or what stands before or after its dot. */
type TokenPart = 'token' | 'id' | 'secret';

export function placeholder(name: string): string {
  return `<secret:${name}>`;
}

/** The name inside a placeholder that is a whole value, or `undefined` for any other value. */
export function placeholderName(value: unknown): string | undefined {
  return typeof value === 'string' ? WHOLE.exec(value)?.[1] : undefined;
}

/** One placeholder in a text. */
export interface Placeholder {
  readonly name: string;
  readonly isUrlEncoded: boolean;
  readonly start: number;
  readonly end: number;
}

export function placeholdersIn(text: string): Placeholder[] {
  const matches = text.includes('<secret:') ? [...text.matchAll(ANYWHERE)] : [];
  return matches.map(({ 0: whole, 1: name, 2: url, index }) => ({
    name,
    isUrlEncoded: url !== undefined,
    start: index,
    end: index + whole.length,
  }));
}

export function hasPlaceholder(text: string): boolean {
  return text.includes('<secret:') && text.search(ANYWHERE) >= 0;
}

/** Text that begins as a user's placeholder does, and is none. */
export function malformedPlaceholderIn(text: string): string | undefined {
  return text.includes('<secret:')
    ? /<secret:\s*value\b[^>\n]{0,40}>?/.exec(text.replace(ANYWHERE, ''))?.[0]
    : undefined;
}

export function replacePlaceholders(text: string, replace: (found: Placeholder) => string): string {
  let [result, copied] = ['', 0];
  for (const found of placeholdersIn(text)) {
    result += text.slice(copied, found.start) + replace(found);
    copied = found.end;
  }
  return result + text.slice(copied);
}

/** The same text, with each placeholder marked as a part of a URL. */
export function urlEncoded(text: string): string {
  return replacePlaceholders(text, ({ name }) => placeholder(`${name}|url`));
}

/** Every kind of placeholder that `render` can fill. */
export const SECRET = {
  bootstrapToken: placeholder('bootstrapToken'),
  /** `id` is `<pool>.<name>`. */
  poolToken: (id: string, part: TokenPart) => placeholder(`poolToken.${id}.${part}`),
  certificateKey: placeholder('certificateKey'),
  caCertHash: placeholder('caCertHash'),
  authority: (authority: Authority, part: KeyPairPart) => placeholder(`ca.${authority}.${part}`),
  /** `id` is a key of `certificates` in cluster.json. */
  certificate: (id: string, part: KeyPairPart) => placeholder(`certificate.${id}.${part}`),
  encryptionKey: (name: string) => placeholder(`encryptionKey.${name}`),
  /** A value that only the user has, from `values` in the secrets file. */
  value: (name: string) => placeholder(`value.${name}`),
};

/** What a placeholder stands for. */
export type SecretRef =
  | { readonly kind: 'bootstrapToken' | 'certificateKey' | 'caCertHash' }
  | { readonly kind: 'ca'; readonly authority: Authority; readonly part: KeyPairPart }
  | { readonly kind: 'certificate'; readonly id: string; readonly part: KeyPairPart }
  | { readonly kind: 'poolToken'; readonly id: string; readonly part: TokenPart }
  | { readonly kind: 'encryptionKey' | 'value'; readonly name: string };

/** Reads back the name in one of the placeholders of `SECRET`. */
export function parseSecretRef(name: string): SecretRef | undefined {
  const [kind, ...rest] = name.split('.');
  const [owner, part] = [rest.slice(0, -1).join('.'), rest.at(-1)];
  if (name === 'bootstrapToken' || name === 'certificateKey' || name === 'caCertHash') {
    return { kind: name };
  }
  if ((kind === 'encryptionKey' || kind === 'value') && rest.length > 0) {
    return { kind, name: rest.join('.') };
  }
  if (kind === 'poolToken' && (part === 'token' || part === 'id' || part === 'secret')) {
    return { kind, id: owner, part };
  }
  if (part !== 'crt' && part !== 'key') {
    return undefined;
  }
  if (kind === 'ca' && (owner === 'cluster' || owner === 'etcd')) {
    return { kind, authority: owner, part };
  }
  return kind === 'certificate' ? { kind, id: owner, part } : undefined;
}

/** What a value stands for, if it is a placeholder. */
export function secretRefAt(value: unknown): SecretRef | undefined {
  return parseSecretRef(placeholderName(value) ?? '');
}
