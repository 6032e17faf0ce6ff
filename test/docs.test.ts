import * as fs from 'node:fs';
import * as path from 'node:path';
import ts from 'typescript';
import { brokenLinks, codeBlocks, PAGES, ROOT } from './support/docs';

const GLOBALS = `
declare const app: import('cdk8s').App;
declare const cluster: import('cdk8s-kubeadm').Cluster;`;

test('the TypeScript of the docs, of the examples and of the first release compiles', () => {
  const blocks = PAGES.flatMap((page) =>
    codeBlocks(page, 'ts').map(
      (code, index) => [path.join(ROOT, `${page}.${index + 1}.ts`), `${code}\nexport {};`] as const,
    ),
  );
  expect(blocks.length).toBeGreaterThan(10);
  const sources = new Map<string, string>([...blocks, [path.join(ROOT, 'globals.d.ts'), GLOBALS]]);
  const options: ts.CompilerOptions = {
    strict: true,
    skipLibCheck: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.Node16,
    types: ['node'],
    paths: { 'cdk8s-kubeadm': [path.join(ROOT, 'src/index.ts')] },
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => sources.get(file) ?? ts.sys.readFile(file);
  const examples = ts.sys.readDirectory(path.join(ROOT, 'examples'), ['.ts']);
  const released = path.join(ROOT, 'test/fixtures/format-1/app.ts');
  const roots = [...sources.keys(), ...examples, released];
  const program = ts.createProgram(roots, options, host);
  const problems = roots.flatMap((file) =>
    ts.getPreEmitDiagnostics(program, program.getSourceFile(file)),
  );
  expect(ts.formatDiagnostics(problems, host)).toBe('');
}, 120_000);

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  expect(brokenLinks(ROOT, page)).toEqual([]);
});

test('the index leads to every page', () => {
  const index = fs.readFileSync(path.join(ROOT, 'docs/README.md'), 'utf8');
  const others = PAGES.filter((page) => path.basename(page) !== 'README.md');
  expect(others.filter((page) => !index.includes(`(${path.relative('docs', page)})`))).toEqual([]);
});

test("the API reference describes each of the library's own properties", () => {
  const reference = fs.readFileSync(path.join(ROOT, 'API.md'), 'utf8');
  const rows = reference.match(/^\| <code><a href="#cdk8s-kubeadm\.[A-Z]\w+\.property\..*/gm)!;
  expect(rows.length).toBeGreaterThan(100);
  expect(rows.filter((row) => row.includes('No description'))).toEqual([]);
});
