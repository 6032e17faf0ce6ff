import type { RenderOptions } from '../operations/render/render';
import { CommandDefinition, printLines, terminalIo } from './command';
import { repeated } from './options';

export const defineRender: CommandDefinition = (program) => {
  program
    .command('render')
    .summary('fill the secrets into host files and user data')
    .description(
      'Write hosts/<name>/ and cloud-init/<name>.yaml with their secrets filled in, offline. The same input always gives the same bytes.',
    )
    .argument('<dist>', "a cluster's folder, such as dist/prod, or dist for a whole fleet")
    .requiredOption(
      '--secrets <path>',
      'the plain secrets file, "-" for standard input, or a folder with <cluster>.secrets.yaml for each cluster',
    )
    .requiredOption(
      '--out <folder>',
      'the folder to write to, outside dist; each cluster of a fleet gets a folder in it',
    )
    .option(
      '--host <name>',
      'render only this node, pool or etcd member; may be repeated',
      repeated,
    )
    .option('--expect <id>', 'refuse if the folder has changed since the plan that printed this id')
    .action(async (dist: string, options: RenderOptions) => {
      const { render } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/render/render') as typeof import('../operations/render/render');
      const { summary, warnings, notes } = await render(dist, options, terminalIo());
      printLines(
        process.stderr,
        warnings.map((warning) => `warning: ${warning}`),
      );
      printLines(process.stdout, [summary]);
      printLines(
        process.stderr,
        notes.map((note) => `note: ${note}`),
      );
    });
};
