import type { ImportOptions } from '../operations/import/app-model';
import { CommandDefinition, printLines, terminalIo } from './command';

export const defineImport: CommandDefinition = (program) => {
  program
    .command('import')
    .summary('print an app that describes an existing cluster')
    .description(
      'Print a TypeScript app that describes an existing cluster as it is, offline. Notes on standard error list what was assumed or left out. The exit code is 2 if the input cannot be read or expressed.',
    )
    .argument(
      '<file...>',
      'kubeadm, Cluster API, kind or cloud-init files; dumps of the kubeadm-config, kubelet-config and kube-proxy ConfigMaps, the kube-proxy DaemonSet and the nodes; folders of those; or "-" for standard input',
    )
    .option(
      '--name <id>',
      "the cluster's id, which names its folder in dist (default: its clusterName)",
    )
    .option(
      '--kubernetes-version <version>',
      'the full version, instead of the one in the files (default: a missing one is taken from the nodes or kube-proxy)',
    )
    .action(async (files: string[], options: ImportOptions) => {
      const { importFiles } =
        // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
        require('../operations/import/import') as typeof import('../operations/import/import');
      const { source, notes } = await importFiles(files, options, terminalIo());
      process.stdout.write(source);
      printLines(process.stderr, notes);
    });
};
