import { terminalProgress } from '../../../src/cli/progress';
import { createAtomically, realPathOf, writeAtomically } from '../../../src/core/atomic';
import { decodeText } from '../../../src/core/text';
import { findClusters, requireClusters } from '../../../src/model/load/cluster-folder';
import { filesInMemory, filesOnDisk } from '../../../src/model/load/file-set';
import { parseRecord } from '../../../src/model/record-parser';
import { Project } from '../../support/project';

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => {
  project.remove();
  jest.restoreAllMocks();
});

describe('atomic writes', () => {
  test('replace what a link leads to, with the mode asked for, and leave no draft', () => {
    project.write('real', 'old');
    project.link('link', 'real');
    writeAtomically(project.path('link'), 'new', 0o600);
    expect(project.tree()).toStrictEqual({ link: undefined, real: 'new' });
    expect(project.mode('real')).toBe('600');
  });

  test('create only what is not there', () => {
    createAtomically(project.path('file'), 'first');
    expect(() => createAtomically(project.path('file'), 'second')).toThrow('EEXIST');
    expect(project.tree()).toStrictEqual({ file: 'first' });
  });

  test('know where a path that does not exist yet would lead', () => {
    project.write('a/b/file', '');
    project.link('link', 'a/b');
    project.link('dangling', 'a/new');
    expect(realPathOf(`${project.root}/link/../x/y`)).toBe(project.path('a/x/y'));
    expect(realPathOf(`${project.root}/none/../link/x`)).toBe(project.path('a/b/x'));
    expect(realPathOf(project.path('dangling/x'))).toBe(project.path('a/new/x'));
  });
});

describe('file sets', () => {
  const files = { 'a/b/c': '1', 'a/d': '2', 'a.e': '3' };

  test.each(['disk', 'memory'])('list and read alike, in %s', (kind) => {
    Object.entries(files).forEach(([file, text]) => project.write(file, text));
    const bytes = new Map(Object.entries(files).map(([file, text]) => [file, Buffer.from(text)]));
    const set = kind === 'disk' ? filesOnDisk(project.root) : filesInMemory('HEAD', bytes);
    expect(set.entries('')).toEqual(['a', 'a.e']);
    expect(set.walk('')).toEqual(['a.e', 'a/b/c', 'a/d']);
    expect(set.walk('a/b')).toEqual(['a/b/c']);
    expect([set.entries('a.e'), set.walk('none')]).toEqual([[], []]);
    expect(['a/d', 'a', 'a/d/x'].map((file) => set.read(file)?.toString())).toEqual([
      '2',
      undefined,
      undefined,
    ]);
  });

  test('refuse a link that leads out', () => {
    project.write('dist/file', '');
    project.write('outside', '');
    project.link('dist/link', 'outside');
    expect(() => filesOnDisk(project.path('dist')).read('link')).toThrow('a link leads out');
  });

  test('find one cluster, a fleet, or say why not', () => {
    project.synth(undefined, 'a');
    project.synth(undefined, 'b');
    const names = (folder: string) =>
      findClusters(filesOnDisk(project.path(folder))).map(({ record }) => record.name);
    expect([names('dist'), names('dist/b'), names('')]).toEqual([['a', 'b'], ['b'], []]);
    expect(() => requireClusters(filesOnDisk(project.root))).toThrow('Synthesize first');
    expect(() => names('none')).toThrow('no such folder');
    expect(() => names('dist/a/cluster.json')).toThrow('not a folder');
  });
});

describe('cluster.json', () => {
  const minimal = {
    formatVersion: 1,
    name: 'a',
    waivers: [],
    certificates: {},
    values: {},
    hosts: {},
  };
  const withFile = (path: string, mode: unknown) => ({
    hosts: { h: { files: { [path]: { mode } } } },
  });

  test('keeps fields of a later release', () => {
    const record = { ...minimal, later: true };
    expect(parseRecord('f', JSON.stringify(record))).toEqual(record);
  });

  test.each([
    [{ formatVersion: 2 }, 'Upgrade cdk8s-kubeadm'],
    [{ name: '../a' }, 'name cannot be "../a"'],
    [{ hosts: undefined }, 'hosts is missing'],
    [{ hosts: { '..': { files: {} } } }, 'a key of hosts'],
    [withFile('/../x', '0644'), "stays in the host's folder"],
    [withFile('/x', 644), 'octal mode'],
    [{ userDataLimit: 0 }, 'a number of bytes'],
    ['[]', 'not a JSON object'],
    ['{', 'not valid JSON'],
    ['<<<<<<< HEAD\n{}', 'merge conflict'],
  ])('refuses %j', (change, message) => {
    const text = typeof change === 'string' ? change : JSON.stringify({ ...minimal, ...change });
    expect(() => parseRecord('f', text)).toThrow(message);
  });
});

test('text reads the same in every encoding that has a mark', () => {
  const saved = '\ufeffé: 1\r\n';
  const utf16 = () => Buffer.from(saved, 'utf16le');
  for (const bytes of [Buffer.from(saved), utf16(), utf16().swap16()]) {
    expect(decodeText(bytes)).toBe('é: 1\n');
  }
});

test.each([
  [true, ['\r\u001b[KWork: 2/3', '\r\u001b[K']],
  [false, []],
])('progress shows once the work is long, on a terminal only (%s)', (isTTY, expected) => {
  jest.replaceProperty(process, 'env', { TERM: 'xterm' });
  const now = jest.spyOn(Date, 'now').mockReturnValue(0);
  const write = jest.fn();
  for (const time of terminalProgress({ isTTY, write })('Work', [0, 1000, 1000])) {
    now.mockReturnValue(time);
  }
  expect(write.mock.calls.flat()).toEqual(expected);
});
