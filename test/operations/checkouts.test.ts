// What git, editors and formatters do to a committed `dist` changes neither `render` nor `plan`.
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import fc from 'fast-check';
import { dump, loadAll } from 'js-yaml';
import { Cilium, HostFile } from '../../src';
import { SEEDED } from '../support/arbitraries';
import { cli, FIXTURES } from '../support/project';
import { clusterWith } from '../support/synth';
import { treeOf } from '../support/tree';
import { Workspace } from '../support/workspace';

const OWN = {
  dos: 'a\r\nb\r\n',
  marked: '\ufeffa\n',
  unix: 'a\nb\n',
  unended: 'c',
  mixed: 'a\r\nb\n',
};
const lf = (text: string) => text.replaceAll('\r\n', '\n');
const TOUCHES: Record<string, (text: string, file: string) => string> = {
  none: (text) => text,
  lf,
  crlf: (text) => lf(text).replaceAll('\n', '\r\n'),
  mark: (text) => `\ufeff${text.replace(/^\ufeff/, '')}`,
  'final newline': (text) => text.replace(/\n?$/, '\n'),
  formatter: (text, file) => {
    if (file.endsWith('.json')) {
      return JSON.stringify(JSON.parse(text), undefined, '\t');
    }
    const restyled = () => loadAll(text).map((each) => `---\n${dump(each, { indent: 4 })}`);
    return file.endsWith('.yaml') ? restyled().join('') : text;
  },
};

const workspace = new Workspace(fs.mkdtempSync(path.join(os.tmpdir(), 'checkouts-')), 'prod');
const [checkout, out] = ['checkout/prod', 'out'].map((name) => path.join(workspace.root, name));
const render = (dist: string, secrets: string) =>
  cli(['render', dist, '--secrets', secrets, '--out', out]);

function checkOut(
  from: string,
  touch: (text: string, file: string, index: number) => string,
): void {
  [checkout, out].forEach((folder) => fs.rmSync(folder, { recursive: true, force: true }));
  fs.cpSync(from, checkout, { recursive: true });
  Object.entries(treeOf(from)).forEach(([file, text], index) =>
    fs.writeFileSync(path.join(checkout, file), touch(text, file, index)),
  );
}

beforeAll(async () => {
  workspace.synth((app) => {
    const cluster = clusterWith(
      { kubernetesVersion: '1.36.7', cni: new Cilium({ unattended: true }) },
      app,
    );
    for (const [name, content] of Object.entries(OWN)) {
      new HostFile(cluster, name, { path: `/etc/own/${name}`, content });
    }
  });
  await workspace.render();
});

afterAll(() => fs.rmSync(workspace.root, { recursive: true }));

test('whichever files were touched, it renders the same bytes and plans no change', async () => {
  const touches = fc.array(fc.constantFrom(...Object.keys(TOUCHES)), {
    minLength: 61,
    maxLength: 61,
  });
  await fc.assert(
    fc.asyncProperty(touches, async (names) => {
      checkOut(workspace.dist, (text, file, index) =>
        file.endsWith('/mixed') ? text : TOUCHES[names[index % names.length]](text, file),
      );
      expect(await render(checkout, workspace.secretsFile)).toMatchObject({ code: 0 });
      expect(treeOf(out)).toEqual(treeOf(workspace.rendered));
      const { output } = await cli(['plan', workspace.dist, checkout, '--format', 'json']);
      expect(JSON.parse(output)).toMatchObject({ changes: [], steps: [], notUnderstood: [] });
    }),
    { ...SEEDED, numRuns: 15, endOnFailure: true },
  );
}, 60_000);

test('line ends that were mixed on purpose cannot be restored, and it says so', async () => {
  checkOut(workspace.dist, lf);
  expect(await render(checkout, workspace.secretsFile)).toEqual({
    code: 2,
    output: expect.stringMatching(/own\/mixed: its own line ends.*gitattributes/),
  });
});

test("the first release's scripts run although only they got CRLF", async () => {
  const [released, secrets] = ['dist/prod', 'secrets.yaml'].map((name) =>
    path.join(FIXTURES, name),
  );
  checkOut(released, (text) => text);
  await render(checkout, secrets);
  const expected = treeOf(out);
  checkOut(released, (text, file) => (text.startsWith('#!') ? TOUCHES.crlf(text, file) : text));

  expect(await render(checkout, secrets)).toMatchObject({ code: 0 });
  expect(treeOf(out)).toEqual(expected);
});
