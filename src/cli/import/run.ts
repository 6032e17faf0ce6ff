import { planImport, PlanOptions } from '../../adopt/plan';
import { errorAt } from '../../core/errors';
import { requireFolderName } from '../../core/paths';
import { isPatchFile } from '../../rules/model/layout';
import { mentionsConfig } from '../../rules/read';
import { PlainFile, readInputs } from '../check/inputs';
import { appSource } from './app';

export type ImportOptions = PlanOptions;

export async function runImport(paths: string[], options: ImportOptions): Promise<void> {
  if (options.name !== undefined) {
    requireFolderName('import', '--name', options.name);
  }
  const { clusters, plainFiles, unchecked } = await readInputs(paths);
  if (clusters.length > 0) {
    const remedy = 'Use that app, or name the files to import one by one.';
    throw errorAt(clusters[0].folder, `an app wrote this folder. ${remedy}`);
  }
  const files = plainFiles.filter(isWanted).map(({ source }) => source);
  const plan = planImport(files, 'app', options);
  const unread = unchecked.map(({ file }) => `not carried over: ${file}: It could not be read.`);
  process.stdout.write(appSource(plan));
  process.stderr.write([...unread, ...plan.notes].map((note) => `${note}\n`).join(''));
}

/** A folder may hold anything, such as the kubeconfigs of /etc/kubernetes. */
function isWanted({ source: { path, text }, isNamed }: PlainFile): boolean {
  const hasObjects = /kind\W{1,9}(Node|NodeList|DaemonSet)\b/.test(text);
  return isNamed || hasObjects || mentionsConfig(text) || isPatchFile(path);
}
