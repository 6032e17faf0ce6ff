// A host's files as cloud-init user data, in the most readable of five encodings that fits the
// provider's limit. Entries are memoized, since the hosts of a fleet share most files.
import { gzipSync } from 'node:zlib';
import { getOrAdd } from '../../core/collections';
import { HOST_YAML_MARKER } from '../../core/marker';
import { memoize } from '../../core/memoize';
import { dump, withoutDocumentEnd } from '../../core/yaml';
import { HOST_PATH } from '../../model/host-paths';
import { splitCloudConfig } from './own-cloud-config';
import { packedUserData } from './packed-user-data';
import { UserDataFile, UserDataFormat } from './user-data';

const HEADER = `#cloud-config\n${HOST_YAML_MARKER}\n`;
const ASCII = /^\p{ASCII}*$/u;

/** Text that YAML's literal block holds as it is. Writing that directly saves a twentieth of a fleet's time. */
const ORDINARY_LINES = /^(?=[!-~])[ -~\n]*[!-~]\n$/;

const headOf = memoize((file: UserDataFile) => entryFor(file, {}), identityOf);

const readableEntry = sharedByHosts((file) =>
  ORDINARY_LINES.test(file.text)
    ? `${headOf(file)}  content: |\n${file.text.replace(/^(?=.)/gm, '    ')}`
    : entryFor(file, { content: file.text }),
);
const compressedEntry = sharedByHosts((file) => {
  const content = gzipSync(file.text, { level: 9 }).toString('base64');
  return `${headOf(file)}  encoding: gz+b64\n  content: ${content}\n`;
});

/** Memoizes an entry. Hosts share most of their texts, and a string that was hashed once is quick to find. */
function sharedByHosts(entryOf: (file: UserDataFile) => string): (file: UserDataFile) => string {
  const entriesOfText = memoize<string, Map<string, string>>(() => new Map(), String);
  return (file) => getOrAdd(entriesOfText(file.text), identityOf(file), () => entryOf(file));
}

function userDataParts(files: readonly UserDataFile[]): string[] {
  return framed(files, readableEntry);
}

/** From the most readable to the smallest. */
const FORMS: ((files: readonly UserDataFile[]) => string)[] = [
  (files) => userDataParts(files).join(''),
  (files) => framed(files, shortestEntry).join(''),
  compressedMessage,
  (files) => packedUserData(files, 'zlib'),
  (files) => packedUserData(files, 'lzma'),
];

function fittedUserData(files: readonly UserDataFile[], limit: number = Infinity): string {
  let smallest = '';
  for (const form of FORMS) {
    const text = form(files);
    if (Buffer.byteLength(text) <= limit) {
      return text;
    }
    smallest = smallest && smallest.length < text.length ? smallest : text;
  }
  return smallest;
}

/** Compresses one file after another, and stops as soon as the total fits. */
function userDataFits(files: readonly UserDataFile[], limit: number): boolean {
  const bytes = (text: string): number => Buffer.byteLength(text);
  let size = userDataParts(files).reduce((sum, part) => sum + bytes(part), 0);
  // Scripts first: clusters share them, so they are mostly compressed already.
  const isScript = ({ mode }: UserDataFile): number => Number(mode === '0755');
  const order = (a: UserDataFile, b: UserDataFile): number =>
    isScript(b) - isScript(a) || b.text.length - a.text.length;
  for (const file of size <= limit ? [] : [...splitCloudConfig(files)[1]].sort(order)) {
    if (size <= limit) {
      return true;
    }
    size -= bytes(readableEntry(file)) - bytes(shortestEntry(file));
  }
  return size <= limit || bytes(fittedUserData(files, limit)) <= limit;
}

function identityOf({ path, mode, owner }: UserDataFile): string {
  return `${path} ${mode} ${owner}`;
}

function shortestEntry(file: UserDataFile): string {
  const [readable, compressed] = [readableEntry(file), compressedEntry(file)];
  return readable.length <= compressed.length ? readable : compressed;
}

/** A MIME message, because not every provider and tool takes user data that is not text. */
export function compressedMessage(files: readonly UserDataFile[]): string {
  // cloud-init garbles what is not ASCII in a compressed message.
  const asciiEntry = (file: UserDataFile): string =>
    ASCII.test(file.text) ? readableEntry(file) : compressedEntry(file);
  const userData = framed(files, asciiEntry).join('');
  if (!ASCII.test(userData)) {
    return userData;
  }
  // Shorter blocks keep the keys' statistics apart from the text's, which saves about 2%.
  const body = gzipSync(userData, { level: 9, memLevel: 6 })
    .toString('base64')
    .replace(/.{1,76}/g, '$&\n');
  return `MIME-Version: 1.0\nContent-Type: application/x-gzip\nContent-Transfer-Encoding: base64\n\n${body}`;
}

function entryFor({ path, mode, owner }: UserDataFile, body: object): string {
  // cloud-init creates users after it has written the files that are not deferred.
  const defer = owner === undefined ? undefined : true;
  return withoutDocumentEnd(dump([{ path, permissions: mode, owner, defer, ...body }]));
}

const runcmd = memoize(
  (commands: unknown[]) => dump({ runcmd: [...commands, [HOST_PATH.bootstrapScript]] }),
  (commands) => JSON.stringify(commands),
);

function framed(all: readonly UserDataFile[], entryOf: (file: UserDataFile) => string): string[] {
  const [{ settings, writeFiles, commands }, files] = splitCloudConfig(all);
  return [
    HEADER,
    `${settings}write_files:\n${writeFiles}`,
    ...files.map(entryOf),
    runcmd(commands),
  ];
}

export const CLOUD_INIT: UserDataFormat = {
  folder: 'cloud-init',
  parts: userDataParts,
  fitted: fittedUserData,
  fits: userDataFits,
};
