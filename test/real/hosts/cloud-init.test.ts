import * as fs from 'node:fs';
import * as path from 'node:path';
import { cloudInitRoot, writeFiles } from '../../support/cloud-init';
import { leaksIn } from '../../support/leaks';
import { filesUnder, PrivateRoot } from '../../support/private-root';
import { treeOf } from '../../support/tree';
import { Workspace } from '../../support/workspace';
import { AWKWARD_FILES, OWNER, remove, renderSample, SAMPLE_HOSTS, SECRET_TEXT } from './sample';

jest.setTimeout(300_000);

const LIMIT = 32768;
let root: PrivateRoot;
let readable: Workspace;
let limited: Workspace;

beforeAll(async () => {
  root = cloudInitRoot();
  readable = await renderSample();
  limited = await renderSample({ userDataLimit: LIMIT });
});

afterAll(() => {
  root?.remove();
  [readable, limited].forEach(remove);
});

function userData(workspace: Workspace, host: string): string {
  return fs.readFileSync(path.join(workspace.rendered, 'cloud-init', `${host}.yaml`), 'utf8');
}

function configFiles(): ReturnType<typeof filesUnder> {
  return new Map(
    ['/etc', '/usr/local'].flatMap((top) =>
      [...filesUnder(root.path(top))].map(([file, facts]) => [top + file, facts] as const),
    ),
  );
}

/** Runs write_files, and returns the new files after taking them away again. */
async function written(text: string): Promise<ReturnType<typeof filesUnder>> {
  await root.sh('true');
  const before = configFiles();
  await writeFiles(root, text);
  expect(await root.sh('stat -c %U:%G /etc/own/documents.yaml')).toBe(`${OWNER}\n`);
  const files = new Map([...configFiles()].filter(([file]) => !before.has(file)));
  [...files.keys()].forEach((file) => fs.rmSync(root.path(file)));
  return files;
}

test('cloud-init finds the user data of the examples and of every kind of host valid', async () => {
  const examples = Object.entries(treeOf(path.join(__dirname, '../../../dist')))
    .filter(([file]) => file.includes('/cloud-init/'))
    .map(([, text]) => text);
  const rendered = SAMPLE_HOSTS.map((host) => userData(readable, host));
  const texts = [...examples, ...rendered, userData(limited, 'cp-1')];
  expect(examples.length).toBeGreaterThan(5);
  texts.forEach((text, index) => root.write(`/root/valid/${index}`, text));
  root.write('/root/invalid', rendered[0].replace('permissions:', 'permission:'));

  const validate = 'cloud-init schema --config-file';
  const output = await root.sh(`find /root/valid -type f | xargs -n 1 -P 2 ${validate} 2>&1`);
  expect(output.replace(/ \/root.*/g, '')).toBe('Valid cloud-config:\n'.repeat(texts.length));
  expect((await root.run(`${validate} /root/invalid`)).output).toContain("'permission'");
});

test.each(SAMPLE_HOSTS)('write_files reproduces the tree of %s byte for byte', async (host) => {
  expect(userData(readable, host)).not.toContain('gz+b64');
  expect(await written(userData(readable, host))).toEqual(filesUnder(readable.tree(host)));
});

test('write_files reproduces the tree from user data that was compressed to fit', async () => {
  const text = userData(limited, 'cp-1');
  expect(text).toContain('gz+b64');
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(LIMIT);
  expect(await written(text)).toEqual(filesUnder(limited.tree('cp-1')));
});

test("that tree holds the user's files and secrets as they were given", async () => {
  const own = treeOf(path.join(readable.tree('general'), 'etc/own'));
  const given = { ...AWKWARD_FILES, secret: SECRET_TEXT };
  expect(own).toMatchObject(given);

  root.write('/root/documents.yaml', own['documents.yaml']);
  const toJson = 'import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin.buffer)))';
  expect(JSON.parse(await root.sh(`python3 -c '${toJson}' </root/documents.yaml`))).toEqual(given);
  expect(leaksIn(Object.values(treeOf(readable.dist)).join() + readable.output, readable)).toEqual(
    [],
  );
});
