/**
 * Placeholders stand for secrets in host files until `render` fills them. Only a whole YAML value
 * or a whole file can be one, so text that merely contains this syntax stays text.
 */
const PLACEHOLDER = /^<secret:([A-Za-z0-9][\w.-]*)>\n?$/;

export type Authority = 'cluster' | 'etcd';
export type KeyPairPart = 'crt' | 'key';

export function placeholder(name: string): string {
  return `<secret:${name}>`;
}

/** The name inside a placeholder, or `undefined` for any other value. */
export function placeholderName(value: unknown): string | undefined {
  return typeof value === 'string' ? PLACEHOLDER.exec(value)?.[1] : undefined;
}

/** Every kind of placeholder that `render` can fill. */
export const SECRET = {
  bootstrapToken: placeholder('bootstrapToken'),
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
