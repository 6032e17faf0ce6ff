import { dump, loadAll } from 'js-yaml';

const utf16 = (text: string): Buffer => Buffer.from(text, 'utf16le');
const documents = (text: string): any[] => loadAll(text);

/** The ways in which people save a kubeadm file, and whether kubeadm 1.34 still reads all of it. */
export const FORMS: Record<string, { write(text: string): string | Buffer; refused?: RegExp }> = {
  'a byte order mark': { write: (text) => `\ufeff${text}` },
  CRLF: { write: (text) => text.replaceAll('\n', '\r\n') },
  'no final newline': { write: (text) => text.trimEnd() },
  'a leading and a trailing ---': { write: (text) => `---\n${text}---\n` },
  'document ends': { write: (text) => `${text.replaceAll('---\n', '...\n---\n')}...\n` },
  'comments in any language': {
    write: (text) => text.replace(/^kind: .*$/gm, '$& # 集群配置\n# настройки'),
  },
  'documents in reverse': { write: (text) => text.split('---\n').reverse().join('---\n') },
  'a version without v': { write: (text) => text.replace('Version: v1', 'Version: 1') },
  'null and {} values': {
    write: (text) => text.replace('kind: ClusterConfiguration', '$&\ndns: {}\nclusterName: null'),
  },
  True: { write: (text) => text.replace(/: true$/gm, ': True').replace(/: false$/gm, ': no') },
  'a socket without unix://': { write: (text) => text.replaceAll('unix://', '') },
  'flow style': {
    write: (text) =>
      documents(text)
        .map((each) => `# flow\n${dump(each, { flowLevel: 0 })}`)
        .join('---\n'),
  },
  JSON: {
    write: (text) =>
      documents(text)
        .map((each) => `${JSON.stringify(each, undefined, '\t')}\n`)
        .join('---\n'),
  },
  'comments before the first ---': {
    write: (text) => `# header\n---\n${text}`,
    refused: /before the first/,
  },
  'a document of comments': {
    write: (text) => `${text}---\n# the end\n`,
    refused: /only comments/,
  },
  'UTF-16': { write: (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`), refused: /UTF-16/ },
  'UTF-16, big-endian, no mark': { write: (text) => utf16(text).swap16(), refused: /UTF-16/ },
  'Latin-1': { write: (text) => Buffer.from(`# café\n${text}`, 'latin1'), refused: /code page/ },
  'lone CR': { write: (text) => text.replaceAll('\n', '\r'), refused: /lone CR/ },
};
