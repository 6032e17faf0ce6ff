import { createHash } from 'node:crypto';
import { getOrAdd } from '../../core/collections';
import { isRepetition } from '../layout';
import { ClusterFolder } from './cluster-folder';

const ids = new WeakMap<ClusterFolder, string>();

/** Names a folder by its content. Hosts store this id, so how it is computed must not change. */
export function folderId(folder: ClusterFolder): string {
  return getOrAdd(ids, folder, () => {
    const files = [...folder.files.values()]
      .filter(({ path }) => !isRepetition(path))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    const hash = createHash('sha256');
    files.forEach(({ path, text }) => hash.update(JSON.stringify([path, text])));
    return hash.digest('hex').slice(0, 16);
  });
}
