// cloud-init's `write_files` and Cluster API's `files`, which have the same entries.
import { posix } from 'node:path';
import { normalizeLines } from '../../../core/text';
import { holdsConfig } from '../file';
import { mentionsConfig } from '../kinds';
import { SourceFile } from '../source';
import { Document, Value } from '../value';
import { hasTemplateSyntax, withPlainVariables } from '../variables';
import { innerFile, Reading } from './form';

export interface Machine {
  readonly holder: Document;
  readonly host: string;
  readonly isTemplate: boolean;
}

/** The files that the rules may ask for. That any other is missing is not worth a line. */
const READ_BY_RULES = /kube(rnetes|adm|let)|containerd|patch/;

export function writtenFiles(entries: Value, machine: Machine, reading: Reading): SourceFile[] {
  const files = new Map<string, SourceFile>();
  for (const entry of entries.items.filter((each) => each.get('path').string)) {
    const path = posix.join('/', entry.get('path').string ?? '');
    const content = contentOf(entry, reading);
    if ('why' in content) {
      files.delete(path);
      if (READ_BY_RULES.test(path) || mentionsConfig(entry.get('content').string ?? '')) {
        reading.skip(entry, `${path} was not read: ${content.why}.`);
      }
      continue;
    }
    const { host, isTemplate } = machine;
    const text = isTemplate ? withPlainVariables(content.text) : content.text;
    const isData = /\.(ya?ml|json)$/.test(path) || holdsConfig(text);
    if (!isData && mentionsConfig(text)) {
      reading.skip(
        entry,
        `The configuration in ${path} was not read: it is in a script or a template.`,
      );
    }
    const origin = { host, path, at: content.at, isTemplate, isData };
    files.set(path, innerFile(machine.holder, origin, text));
  }
  return [...files.values()];
}

/** Lists the commands that write or edit a configuration, since what they come to is not known. */
export function skipCommands(commands: Value[], reading: Reading): void {
  const edits = /\b(sed|yq|envsubst)\b.{0,500}(kubeadm|\/kubelet)|KUBELET_EXTRA_ARGS/;
  for (const at of commands.flatMap(({ leaves }) => leaves)) {
    if (mentionsConfig(at.string ?? '') || edits.test(at.string ?? '')) {
      reading.skip(at, 'What this command does to the configuration was not read.');
    }
  }
}

function contentOf(entry: Value, reading: Reading): { text: string; at: Value } | { why: string } {
  const content = entry.get('content');
  const text = typeof content.raw === 'string' ? content.raw : '';
  const encoding = entry.get('encoding').string?.trim().toLowerCase() ?? '';
  const [isBase64, isGzip] = [/b(ase)?64$/.test(encoding), encoding.startsWith('gz')];
  if (entry.get('contentFrom').exists || entry.get('source').exists) {
    return { why: 'its content comes from elsewhere' };
  }
  if (entry.get('append').boolean) {
    return { why: 'it adds to a file of the machine' };
  }
  if (content.exists && typeof content.raw !== 'string') {
    return { why: 'its content is not text' };
  }
  if (!isBase64 && !isGzip) {
    return { text, at: content };
  }
  if (isBase64 && !/^[\w\s+/=]*$/.test(text)) {
    return { why: hasTemplateSyntax(text) ? 'its content is a variable' : 'it is not base64' };
  }
  const decoded = Buffer.from(text, isBase64 ? 'base64' : 'latin1');
  const bytes = isGzip ? reading.gunzip(decoded) : decoded;
  // A finding shows its line, and the encoded one may hold a secret that no mask would know.
  return bytes
    ? { text: normalizeLines(bytes.toString()), at: entry.get('path') }
    : { why: 'it is not gzip, or unpacks to more than the size limit' };
}
