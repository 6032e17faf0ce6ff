import { spawnSync } from 'node:child_process';
import { scriptThatWrites } from '../../../src/operations/remote/rendered';
import { Project } from '../../support/project';

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

const file = (name: string, text: string, mode: string = '0644') => ({
  path: project.path(name),
  text,
  mode,
});
// The login's umask must not reach the files or their folders.
const run = (input: string) =>
  spawnSync('sh', ['-c', 'umask 027; sh'], { input, cwd: project.root }).status;

test.each([
  ['odd text', '-n \'a\' "$HOME" `id` \\n %s\r\n}\nEOF\n\t\0日本'],
  ['no text', ''],
  ['more than one argument may hold', 'x'.repeat(300_000)],
])('a file with %s arrives as it is', (_, text) => {
  project.write("it's a $file", 'old');
  expect(run(scriptThatWrites([file("it's a $file", text)]))).toBe(0);
  expect(project.tree()).toEqual({ "it's a $file": text });
});

test('each file gets its mode, and a new folder is open to all', () => {
  project.write('key', 'old');
  const files = [file('key', '', '0600'), file('a/b/script', '', '0755'), file('a/text', '')];
  expect(run(scriptThatWrites(files))).toBe(0);
  const modes = ['key', 'a/b/script', 'a/text', 'a/b'].map((name) => project.mode(name));
  expect(modes).toEqual(['600', '755', '644', '755']);
});

test('a script that is cut short writes nothing', () => {
  const script = scriptThatWrites([file('a/first', '1'), file('second', '2')]).trimEnd();
  for (const { index } of script.matchAll(/[\n;|]/g)) {
    expect(run(script.slice(0, index + 1))).not.toBe(0);
  }
  expect(project.tree()).toEqual({});
});

test('it stops at a file that it cannot write', () => {
  project.write('taken', 'a file');
  expect(run(scriptThatWrites([file('taken/a', '1'), file('later', '2')]))).not.toBe(0);
  expect(project.tree()).toEqual({ taken: 'a file' });
});
