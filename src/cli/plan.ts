import { Option } from 'commander';
import type { PlanOptions } from '../operations/plan/plan';
import { CommandDefinition, EXIT, repeated, wholeSeconds } from './command';
import { terminalProgress } from './progress';

export const definePlan: CommandDefinition = (program, finish) => {
  program
    .command('plan')
    .summary('say what a change does, and which steps it leaves for people')
    .description(
      'Compare two outputs of synthesis, offline. Print what changed, what Argo CD applies, and the commands for the rest. It runs none of them. The exit code is 1 when the change is refused.',
    )
    .argument('<old>', 'what runs now: a folder like <new>, a git revision, or revision:path')
    .argument('<new>', "what is wanted: dist, or a cluster's folder such as dist/prod")
    .addOption(
      new Option('--format <format>', 'how to print the plan')
        .choices(['text', 'markdown', 'json'])
        .default('text'),
    )
    .option(
      '--secrets <path>',
      'the secrets file that the commands name or, for several clusters, a folder with <cluster>.yaml (default: <cluster>.secrets.yaml)',
    )
    .option(
      '--replace <host>',
      'a host whose machine is built anew under the same name and address; may be repeated',
      repeated,
    )
    .option('--apply-first', 'judge the change as one whose steps run before it is merged')
    .option(
      '--settle <seconds>',
      'how long the load balancer needs to notice that an API server is back',
      wholeSeconds,
      30,
    )
    .action((before: string, after: string, options: PlanOptions) => {
      const { plan } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/plan/plan') as typeof import('../operations/plan/plan');
      const { output, isRefused } = plan(before, after, options, terminalProgress());
      process.stdout.write(output);
      finish(isRefused ? EXIT.refused : EXIT.fine);
    });
};
