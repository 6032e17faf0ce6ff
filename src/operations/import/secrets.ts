import { getOrAdd, unique } from '../../core/collections';
import { isData } from '../../core/data';
import { BOOTSTRAP_TOKEN, CREDENTIAL, isSecretName } from '../../core/redact';
import { placeholderName, SECRET } from '../../model/placeholder';
import { Document } from '../../model/read/value';
import { freeName } from './options';

const SECRET_FIELDS = ['token', 'tlsBootstrapToken', 'certificateKey'];
/** Anything shorter is a stand-in such as `TODO`, and would match innocent text. */
const SHORTEST_SECRET = 12;

/** Tells secrets from settings, and gives each secret a placeholder of its own. */
export class Secrets {
  private readonly known: string[];
  private readonly names = new Map<string, string>();

  constructor(configs: readonly Document[]) {
    const found = configs
      .flatMap((config) => config.leaves)
      .flatMap(({ key, string }) => (SECRET_FIELDS.includes(`${key}`) && string ? [string] : []));
    this.known = unique(found).filter((text) => text.length >= SHORTEST_SECRET);
  }

  /** The names that `values` in the secrets file must have. */
  public get valueNames(): string[] {
    return [...this.names.values()];
  }

  /** `name` is that of the flag, variable or field that holds the text. */
  public isSecret(text: string, name: string = ''): boolean {
    if (placeholderName(text) !== undefined) {
      return false;
    }
    const [, flag = name, value = text] = /^--([\w.-]+)=(.*)$/s.exec(text) ?? [];
    return (
      (isSecretName(flag) && !/^(\/.*|true|false|\$\(\w+\)|)$/.test(value)) ||
      CREDENTIAL.test(value) ||
      BOOTSTRAP_TOKEN.test(value) ||
      (!text.startsWith('sha256:') && this.known.some((secret) => text.includes(secret)))
    );
  }

  public placeholderFor(text: string, name: string): string {
    if (placeholderName(text) !== undefined) {
      return text;
    }
    const stem = /^[A-Za-z][\w-]{0,59}$/.test(name) ? name : 'secret';
    return SECRET.value(getOrAdd(this.names, text, () => freeName(stem, new Set(this.valueNames))));
  }

  /** A deep copy in which each secret, or with `all` each text, is a placeholder. */
  public hide<T>(value: T, name: string = '', all: boolean = false): T {
    if (typeof value === 'string') {
      return (all || this.isSecret(value, name) ? this.placeholderFor(value, name) : value) as T;
    }
    if (Array.isArray(value)) {
      return value.map((item) => this.hide(item, name, all)) as T;
    }
    if (!isData(value)) {
      return value;
    }
    const entries = Object.entries(value).map(([key, item]) => {
      const owner = key === 'value' && typeof value.name === 'string' ? value.name : key;
      return [key, this.hide(item, owner, all || key === 'staticPodURLHeader')];
    });
    return Object.fromEntries(entries);
  }
}
