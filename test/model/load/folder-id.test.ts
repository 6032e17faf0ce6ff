import * as path from 'node:path';
import { requireClusters } from '../../../src/model/load/cluster-folder';
import { filesInMemory, filesOnDisk } from '../../../src/model/load/file-set';
import { folderId } from '../../../src/model/load/folder-id';
import { FIXTURES } from '../../support/project';

const onDisk = (folder: string) => filesOnDisk(path.join(FIXTURES, folder));
const ID = folderId(requireClusters(onDisk('dist/prod'))[0]);

function idAfter(change: (files: Map<string, Buffer>) => unknown): string {
  const disk = onDisk('dist/prod');
  const files = new Map(disk.walk('').map((file) => [file, disk.read(file)!]));
  change(files);
  return folderId(requireClusters(filesInMemory('prod', files))[0]);
}

test('is what hosts have stored: mend the code, never these ids', () => {
  const [, edge, prod] = requireClusters(onDisk('dist'));
  expect([folderId(edge), folderId(prod), ID]).toEqual([
    'e219a1e3a81a3324',
    'f33850eb1fe6f82d',
    'f33850eb1fe6f82d',
  ]);
});

test('ignores the README, user data, and line ends that git converted', () => {
  expect(idAfter((files) => files.delete('README.md'))).toBe(ID);
  expect(idAfter((files) => files.set('cloud-init/cp-1.yaml', Buffer.from('x')))).toBe(ID);
  const crlf = (bytes: Buffer) => Buffer.from(bytes.toString().replaceAll('\n', '\r\n'));
  expect(idAfter((files) => files.forEach((bytes, file) => files.set(file, crlf(bytes))))).toBe(ID);
});

test('changes with any other path or text', () => {
  const added = (file: string, text: string) =>
    idAfter((files) => files.set(`manifests/${file}`, Buffer.from(text)));
  const ids = [ID, added('a', 'bc'), added('a', 'b'), added('ab', 'c'), added('b', 'bc')];
  expect(new Set(ids).size).toBe(ids.length);
});
