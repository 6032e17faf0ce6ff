import * as fc from 'fast-check';
import { GUIDES } from '../../../src/model/layout';
import { asMarkdown, MARKDOWN_LIMIT } from '../../../src/operations/plan/format/markdown';
import { asText } from '../../../src/operations/plan/format/text';
import { filesOf, planFiles, planOf, worker } from './support';

const small = planOf(
  {},
  {
    workers: [worker(1), { ...worker(2), kubelet: { extraArgs: { v: '3' } } }],
    kubeProxy: { maxUnavailable: '2' },
  },
);
const refused = planOf({}, { dnsDomain: 'example.local' });

// The folder's id changes with every edit of a generated script.
const withoutId = (text: string) => text.replace(/--expect [\da-f]{16}/, '--expect ID');

test('text', () => {
  expect(withoutId(asText([small, refused]))).toMatchSnapshot();
});

test('markdown', () => {
  expect(withoutId(asMarkdown([small, refused]))).toMatchSnapshot();
});

test('a huge plan fits a comment, with whole steps from the first on, and counts the rest', () => {
  const steps = Array.from({ length: 5000 }, (_, n) => ({ ...small.steps[1], host: `w-${n}` }));
  const changes = steps.map(({ host }) => ({
    ...small.changes[0],
    after: host + '日'.repeat(9999),
  }));
  const markdown = asMarkdown([{ ...small, steps, changes }]);
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(MARKDOWN_LIMIT);
  const shown = markdown.match(/<\/details>/g)!.length;
  expect(shown).toBeGreaterThan(10);
  expect(markdown).toContain(`**${shown}. \`w-${shown - 1}\``);
  expect(markdown).toContain(`**${5000 - shown} more steps did not fit.**`);
});

test('a huge fleet fits a comment, and its refusals come first', () => {
  const fleet = Array.from({ length: 1000 }, (_, n) => ({ ...small, name: `c-${n}` }));
  const markdown = asMarkdown([...fleet, refused]);
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(MARKDOWN_LIMIT);
  expect(markdown.match(/^### .*/m)![0]).toBe('### prod: refused');
  expect(markdown).toContain(
    `${1001 - markdown.match(/^### /gm)!.length} more clusters did not fit, 0 of them`,
  );
});

test("users' text stays text", () => {
  const hostile = '`` @team <img src=x> [a](b)\u001b[2J\r# heading \u202e ```';
  const plan = planOf({}, { scheduler: { extraArgs: { a: hostile } } });
  const before = { ...filesOf(), [`${hostile}.txt`]: 'a\n' };
  const stray = planFiles(before, { ...before, [`${hostile}.txt`]: `\`\`\`\n${hostile}\n` });
  const markdown = asMarkdown([plan, stray, { ...refused, notes: [hostile] }]);
  const outsideCode = markdown.replace(/(?<!\\)(`+)(?!`).*?(?<!`)\1(?!`)/gs, '');
  expect(markdown).toContain('@team');
  expect(outsideCode).not.toMatch(/(?<!\\)(@team|<img|\[a\]|# heading)/);
  expect(markdown + asText([plan, stray])).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

test('no difference is dropped, in any file that something acts on', () => {
  const files = filesOf({ initialized: false, workers: [worker(1)] });
  const paths = Object.keys(files).filter(
    (path) => path !== 'cluster.json' && !GUIDES.includes(path),
  );
  const edit = fc.record({
    path: fc.constantFrom(...paths),
    line: fc.nat(),
    removes: fc.boolean(),
  });
  fc.assert(
    fc.property(edit, ({ path, line, removes }) => {
      const lines = files[path].split('\n');
      // In YAML, a comment is no difference.
      const isYaml = path.endsWith('.yaml');
      lines.splice(isYaml ? lines.length : line % lines.length, 0, 'edited: true');
      const after = { ...files, [path]: lines.join('\n') };
      if (removes && !path.startsWith('hosts/')) {
        delete after[path];
      }
      expect(planFiles(files, after).changes).not.toEqual([]);
    }),
    { seed: 6, numRuns: 40 },
  );
});
