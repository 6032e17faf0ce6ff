import * as fs from 'node:fs';
import * as path from 'node:path';
import { condaBin, installDebian } from '../../projenrc/programs/install';
import { runIsolated } from '../../projenrc/programs/isolated';
import { codeBlocks, ROOT } from '../support/docs';

const own = fs.readFileSync(path.join(ROOT, '.github/workflows/test.yml'), 'utf8');
const users = codeBlocks('docs/guides/gitops.md', 'yaml').find((text) => text.includes('jobs:'))!;

function objections(workflow: string) {
  installDebian(['shellcheck']);
  const { status, output } = runIsolated(path.join(condaBin('actionlint'), 'actionlint'), ['-'], {
    input: workflow,
  });
  return status === 0 ? '' : output;
}

test.each([
  ["the project's workflow", own],
  ['the workflow in the docs', users],
])('actionlint accepts %s, and not with a planted fault', (_, workflow) => {
  expect(objections(workflow)).toBe('');
  expect(objections(workflow.replace('runs-on', 'run-on'))).toContain('run-on');
});
