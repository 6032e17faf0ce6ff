import { ImportOptions } from '../operations/import/app-model';
import { CommandDefinition, printLines, terminalIo } from './command';

export const defineImport: CommandDefinition = (program) => {
  program
    .command('import')
    .summary('print an app that describes an existing cluster')
    .description(
      'Print a TypeScript app that keeps a cluster as it is. What was assumed or left behind is listed on standard error.',
    )
    .argument(
      '<file...>',
      'kubeadm files; dumps of the kubeadm-config, kubelet-config and kube-proxy ConfigMaps, the kube-proxy DaemonSet and the nodes; folders of those; or "-" for standard input',
    )
    .option(
      '--name <id>',
      "the cluster's id, which names its folder in dist (default: its clusterName)",
    )
    .option('--kubernetes-version <version>', 'the full version, in place of the one in the files')
    .action(async (files: string[], options: ImportOptions) => {
      const { importFiles } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/import/import') as typeof import('../operations/import/import');
      const { source, notes } = await importFiles(files, options, terminalIo());
      process.stdout.write(source);
      printLines(process.stderr, notes);
    });
};
