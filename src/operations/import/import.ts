import { errorAt } from '../../core/errors';
import { Io } from '../../core/io';
import { requireFolderName } from '../../core/paths';
import { isPatchFile } from '../../model/cluster-files';
import { PlainFile, readInputs } from '../../model/load/inputs';
import { mayHoldForm } from '../../model/read/forms/extract';
import { mentionsConfig } from '../../model/read/kinds';
import { importApp, ImportOptions } from './app-model';
import { appSource } from './app-source';
import { printable } from './notes';

/** The source of an app that describes the files, and what the user must know about it. */
export async function importFiles(
  paths: string[],
  options: ImportOptions,
  io: Io,
): Promise<{ source: string; notes: string[] }> {
  if (options.name !== undefined) {
    requireFolderName('import', '--name', options.name);
  }
  const { clusters, plainFiles, unchecked } = await readInputs(paths, io);
  if (clusters.length > 0) {
    const remedy = 'Use that app, or name the files to import one by one.';
    throw errorAt(clusters[0].folder, `an app wrote this folder. ${remedy}`);
  }
  const files = plainFiles.filter(isWanted).map(({ source }) => source);
  if (files.length === 0 && unchecked.length > 0) {
    throw errorAt(unchecked[0].file, unchecked[0].message);
  }
  const app = importApp(files, 'app', options);
  const unread = unchecked.map(({ file, message }) =>
    printable(`not carried over: ${file}: ${message}`),
  );
  return { source: appSource(app), notes: [...unread, ...app.notes] };
}

/** A folder may hold anything, such as the kubeconfigs of /etc/kubernetes. */
function isWanted({ source: { path, text }, isNamed }: PlainFile): boolean {
  const hasObjects = /kind\W{1,9}(Node|NodeList|DaemonSet)\b/.test(text);
  return isNamed || hasObjects || mayHoldForm(text) || mentionsConfig(text) || isPatchFile(path);
}
