// Running hosts hold these formats: fix the code, never the pinned texts.
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { HOST_PATH } from '../../../src/model/host-paths';
import { folderId } from '../../../src/model/load/folder-id';
import { Machine } from '../../../src/operations/plan/actions/ssh';
import { openCluster } from '../../../src/operations/remote/cluster';
import { Connections } from '../../../src/operations/remote/connections';
import { FolderStore } from '../../../src/operations/remote/folder-store';
import {
  EMPTY_RECORD,
  machineRecordText,
  parseMachineRecord,
  storeInput,
} from '../../../src/operations/remote/machine-record';
import { FIXTURES, Project } from '../../support/project';
import { treeOf } from '../../support/tree';
import { folderOf } from './support';

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

test('the places of format 1', () => {
  expect(HOST_PATH).toMatchObject({
    record: '/var/lib/cdk8s-kubeadm/record-v1',
    folders: '/var/lib/cdk8s-kubeadm/folders-v1',
  });
});

describe("a machine's record", () => {
  const SUM = 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855';
  const TEXT = `cluster prod
host cp-1
folder 00000000000000aa
upgraded 00000000000000bb
reboot 6f1c0d1e-0000-4000-8000-000000000000
restoring 00000000000000dd
target 00000000000000bb
target 00000000000000cc
writing /etc/kubernetes/kubeadm.yaml
${SUM}  /etc/motd
`;
  const RECORD = {
    cluster: 'prod',
    host: 'cp-1',
    folder: '00000000000000aa',
    upgraded: '00000000000000bb',
    reboot: '6f1c0d1e-0000-4000-8000-000000000000',
    restoring: '00000000000000dd',
    targets: ['00000000000000bb', '00000000000000cc'],
    writing: ['/etc/kubernetes/kubeadm.yaml'],
    files: new Map([['/etc/motd', SUM]]),
  };

  test('is written in format 1', () => {
    expect(machineRecordText(RECORD)).toBe(TEXT);
  });

  test.each([
    ['format 1', TEXT, RECORD],
    ["a later release's lines", `hostname other\n${TEXT}folders 2\n`, RECORD],
    ["the bootstrap script's", `${SUM}  /etc/motd\n`, { ...EMPTY_RECORD, files: RECORD.files }],
    ['none', '', undefined],
  ])('is read: %s', (_, text, expected) => {
    expect(parseMachineRecord(text)).toEqual(expected);
  });

  test('comes back as it was written', () => {
    const word = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom('host x', `${SUM}  /x`));
    const maybe = fc.option(word, { nil: undefined });
    const checksum = fc.stringMatching(/^[0-9a-f]{64}$/);
    const records = fc.record({
      cluster: maybe,
      host: maybe,
      folder: maybe,
      upgraded: maybe,
      reboot: maybe,
      restoring: maybe,
      targets: fc.array(word),
      writing: fc.array(word),
      files: fc.array(fc.tuple(word, checksum), { maxLength: 3 }).map((pairs) => new Map(pairs)),
    });
    fc.assert(
      fc.property(records, (record) => {
        expect(parseMachineRecord(machineRecordText(record))).toEqual(record);
      }),
      { seed: 1 },
    );
  });

  test('is replaced whole or not at all', () => {
    const store = (input: string) =>
      spawnSync('sh', ['-c', storeInput(project.path('state/record'), 5)], { input }).status;
    expect([store('whole'), store('cut')]).toEqual([0, 1]);
    expect([project.read('state/record'), project.mode('state/record')]).toEqual(['whole', '600']);
  });
});

describe('the folder store', () => {
  const RELEASED = path.join(FIXTURES, 'dist/edge');
  const ID = 'e219a1e3a81a3324';
  const texts = Object.fromEntries(
    Object.entries(treeOf(RELEASED)).filter(([file]) => !/^(README\.md|cloud-init\/)/.test(file)),
  );
  const [one, two] = ['cp-1', 'cp-2'].map((host): Machine => ({ host, login: {} }));

  // Each control plane's state is a scratch folder.
  const sh = ({ host }: Machine, script: string, input?: Buffer) =>
    execFileSync('sh', ['-c', script.replaceAll(HOST_PATH.state, project.path(host))], {
      input,
      encoding: 'utf8',
    });
  const connections = {
    run: async (on: Machine, script: string, input?: Buffer) => sh(on, script, input),
    ask: async (on: Machine, commands: Record<string, string>) =>
      Object.fromEntries(
        Object.entries(commands).map(([key, command]) => [key, sh(on, `${command} 2>&- || :`)]),
      ),
  } as unknown as Connections;
  const read = (...on: Machine[]) => FolderStore.read(connections, on);
  const numbered = (maxPods: number) => folderOf({ workers: [], kubelet: { config: { maxPods } } });

  test('is written in format 1', async () => {
    await (await read(one)).finish([one], openCluster(RELEASED), true);
    expect(project.read('cp-1/folders-v1/index.json')).toBe(
      `{"serial":1,"finished":["${ID}"],"started":[]}`,
    );
    const archive = fs.readFileSync(project.path(`cp-1/folders-v1/${ID}.json.gz`));
    expect(JSON.parse(gunzipSync(archive).toString())).toEqual(texts);
  });

  test('is read in format 1', async () => {
    project.write('cp-1/folders-v1/index.json', `{"serial":7,"finished":["${ID}"],"started":[]}`);
    project.write(`cp-1/folders-v1/${ID}.json.gz`, gzipSync(JSON.stringify(texts)));
    const store = await read(one);
    expect(store.isAt(openCluster(RELEASED))).toBe(true);
    expect(folderId(store.current!)).toBe(ID);
    expect([...store.current!.model.hosts.keys()]).toEqual(['cp-1', 'db-1']);
  });

  test('a control plane that missed a run is outvoted', async () => {
    const [old, next, unfinished] = [10, 11, 12].map(numbered);
    const writer = await read();
    await writer.finish([one, two], old, true);
    await writer.finish([two], next, true);
    await writer.begin([two], unfinished, next);
    for (const store of [await read(one, two), await read(two, one)]) {
      expect([store.current!, ...store.started].map(folderId)).toEqual(
        [next, unfinished].map(folderId),
      );
      expect([store.isAt(next), store.hasLeft(next), store.hasLeft(old)]).toEqual([
        false,
        false,
        true,
      ]);
    }
  });

  test('keeps the last ten folders, and more while a host may be at one', async () => {
    const folders = Array.from({ length: 11 }, (_, n) => numbered(10 + n));
    const store = await read();
    for (const folder of folders) {
      await store.finish(folder === folders[10] ? [one] : [], folder, false);
    }
    const kept = async () => (await read(one)).all.map(folderId).reverse();
    expect(await kept()).toEqual(folders.map(folderId));
    await store.finish([one], folders[10], true);
    expect(await kept()).toEqual(folders.slice(1).map(folderId));
  });
});
