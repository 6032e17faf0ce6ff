import * as fs from 'node:fs';
import * as path from 'node:path';
import { GENERATED_PAGES, generatePage, REFERENCE_FOLDER } from '../projenrc/docs/pages';
import { cli } from './support/project';

const read = (page: string) => fs.readFileSync(path.join(REFERENCE_FOLDER, page), 'utf8');

test.each(GENERATED_PAGES)('%s is not stale: `npm run docs` rewrites it', (page) => {
  expect(read(page)).toBe(generatePage(page));
});

test("a command's help names its required options, as its reference does", async () => {
  const usage = 'cdk8s-kubeadm render [options] <dist> --secrets <path> --out <folder>';
  expect(await cli(['render', '--help'])).toEqual({
    code: 0,
    output: expect.stringContaining(usage),
  });
  expect(read('cli.md')).toContain(usage);
});
