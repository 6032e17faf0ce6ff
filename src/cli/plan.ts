import type { PlanOptions } from '../operations/plan/plan';
import { CommandDefinition, EXIT } from './command';
import { formatOption, repeated, settleOption } from './options';
import { terminalProgress } from './progress';

export const definePlan: CommandDefinition = (program, finish) => {
  program
    .command('plan')
    .summary('show what a change does, and the steps that carry it out')
    .description(
      'Compare two outputs of synthesis, offline. Print what changes, what Argo CD applies, and the commands for the rest. It runs none of them. The exit code is 1 if the change is refused.',
    )
    .argument(
      '<old>',
      'what runs now: a folder, revision:path, or a git revision, which means the path of <new> at that revision',
    )
    .argument(
      '<new>',
      "what should run: a cluster's folder such as dist/prod, or dist for a whole fleet",
    )
    .addOption(
      formatOption('how to print the plan; markdown fits a pull-request comment', [
        'text',
        'markdown',
        'json',
      ]),
    )
    .option(
      '--secrets <path>',
      'the secrets file that the printed commands use or, for several clusters, a folder with one for each (default: <cluster>.secrets.yaml)',
    )
    .option(
      '--replace <host>',
      'plan to rebuild this host under the same name and address; may be repeated',
      repeated,
    )
    .option('--apply-first', 'plan for steps that run before the merge, so that Argo CD acts last')
    .addOption(settleOption())
    .action((before: string, after: string, options: PlanOptions) => {
      const { plan } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/plan/plan') as typeof import('../operations/plan/plan');
      const { output, isRefused } = plan(before, after, options, terminalProgress());
      process.stdout.write(output);
      finish(isRefused ? EXIT.refused : EXIT.fine);
    });
};
