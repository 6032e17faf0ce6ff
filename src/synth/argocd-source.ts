import { toHostYaml } from '../core/yaml';
import { APPLICATION_FILE, FOLDER, RECORD_FILE, RENDERED_FOLDERS } from '../model/layout';

const NOT_FOR_THE_API = [
  ...[...RENDERED_FOLDERS, FOLDER.helm].map((folder) => `${folder}/*`),
  RECORD_FILE,
  // It would have a second Application sync the same manifests.
  APPLICATION_FILE,
].join();

/**
 * The settings that Argo CD merges into any Application whose path is this file's folder: a
 * cluster's own or, given that cluster's name, the one above. To kubectl the file is an empty list.
 */
export function argoCdSource(cluster?: string): string {
  const directory =
    cluster === undefined
      ? { recurse: true, exclude: `{${NOT_FOR_THE_API}}` }
      : { exclude: `{${NOT_FOR_THE_API.replace(/^|(?<=,)/g, `${cluster}/`)}}` };
  return toHostYaml({ apiVersion: 'v1', kind: 'List', items: [], directory });
}
