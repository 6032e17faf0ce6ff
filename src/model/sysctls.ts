import { posix } from 'node:path';
import { ownValue } from '../core/collections';
import { Host } from './host';
import { SourceFile } from './read/source';
import { Value } from './read/value';

const SYSCTL_FILE = /^\/(etc|usr\/lib|usr\/local\/lib)\/sysctl\.d\/[^/]+\.conf$/;
/** The kernel keeps one value under both names. */
const ALIASES: Record<string, string> = { 'net.ipv4.conf.all.forwarding': 'net.ipv4.ip_forward' };

interface Sysctl {
  /** As the file spells it. */
  readonly name: string;
  readonly value: string;
  readonly file: SourceFile;
  readonly at: Value;
}

/** A host's files of kernel settings, in the order in which each boot applies them. */
export function sysctlFilesOf({ files }: Host): SourceFile[] {
  return [...files]
    .filter(([path]) => SYSCTL_FILE.test(path))
    .sort(([a], [b]) => (posix.basename(a) < posix.basename(b) ? -1 : 1))
    .map(([, file]) => file);
}

/** The last setting of each key, by its name with dots. */
export function sysctlsIn(files: readonly SourceFile[]): Map<string, Sysctl> {
  const settings = new Map<string, Sysctl>();
  for (const file of files) {
    file.text.split('\n').forEach((line, index) => {
      const [, name, value] = /^\s*-?(\w[^\s=]*)\s*=(.*)$/s.exec(line) ?? [];
      if (name) {
        const key = name.replaceAll('/', '.');
        const at = Value.atLine(file.path, index + 1);
        settings.set(ownValue(ALIASES, key) ?? key, { name, value: value.trim(), file, at });
      }
    });
  }
  return settings;
}
