import { CommandDefinition } from '../command';
import type { RenderOptions } from './run';

export const defineRender: CommandDefinition = (program) => {
  program
    .command('render')
    .summary('fill the secrets into host files and user data')
    .description(
      'Write hosts/<name>/ and cloud-init/<name>.yaml with their secrets filled in. The same input always gives the same bytes.',
    )
    .argument('<dist>', "a cluster's folder, such as dist/prod, or dist for a whole fleet")
    .requiredOption(
      '--secrets <path>',
      'the secrets file, "-" for standard input, or a folder with <cluster>.yaml for each cluster',
    )
    .requiredOption('--out <folder>', 'where to write, outside dist')
    .option(
      '--host <name>',
      'only this node, pool or etcd member; may be repeated',
      (name: string, earlier: string[] = []) => [...earlier, name],
    )
    .action(async (dist: string, options: RenderOptions) => {
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
      const { runRender } = require('./run') as typeof import('./run');
      await runRender(dist, options);
    });
};
