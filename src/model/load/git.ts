import { spawnSync } from 'node:child_process';
import { posix } from 'node:path';
import { errorAt } from '../../core/errors';
import { FileSet, filesInMemory } from './file-set';

/**
 * The files that a folder had at a revision of its repository, or those of `revision:path`.
 * A folder that did not exist yet has none.
 */
export function filesAtRevision(spec: string, folder: string): FileSet {
  const git = (args: string[], input?: string): Buffer => {
    const options = { cwd: folder, input, maxBuffer: Infinity };
    const { status, stdout, stderr, error } = spawnSync('git', args, options);
    if (status !== 0) {
      const said = error ? 'git could not be run' : stderr.toString().trim().split('\n')[0];
      throw errorAt(
        spec,
        `this is neither a folder nor a git revision (${said}). Name the old dist, or a revision that has been fetched, such as origin/main.`,
      );
    }
    return stdout;
  };
  const line = (args: string[]): string => git(args).toString().replace(/\n$/, '');

  const [, revision, named] = /^([^:]*)(?::(.*))?$/s.exec(spec) as string[];
  const tree = line(['rev-parse', '--verify', '--end-of-options', `${revision}^{tree}`]);
  const path = posix.normalize(`./${named ?? line(['rev-parse', '--show-prefix'])}/`);
  const prefix = path === './' ? '' : path;
  const listing = git(['--literal-pathspecs', 'ls-tree', '-rz', '--full-tree', tree, '--', path]);
  const entries = [...listing.toString().matchAll(/\d+ blob (\w+)\t([^\0]+)\0/g)];
  if (entries.length === 0 && named !== undefined) {
    throw errorAt(spec, "there is no such folder. Give its path from the repository's root.");
  }

  if (
    entries.length === 0 &&
    spawnSync('git', ['check-ignore', '-q', '.'], { cwd: folder }).status === 0
  ) {
    throw errorAt(
      spec,
      `git ignores ${folder}, so no revision says what runs now. Commit that folder, or synthesize the old description into another and name it.`,
    );
  }

  const ids = [...new Set(entries.map(([, id]) => id))];
  const blobs = readBatch(git(['cat-file', '--batch'], ids.map((id) => `${id}\n`).join('')));
  const files = entries.map(([, id, file]): [string, Buffer] => {
    const blob = blobs.get(id);
    if (!blob) {
      throw errorAt(spec, `git lacks the content of ${file}. Fetch this revision in full.`);
    }
    return [file.slice(prefix.length), blob];
  });
  return filesInMemory(`${revision}:${prefix.slice(0, -1)}`, new Map(files));
}

/** Each object comes as a line `id type size`, its bytes and a newline, or as `id missing`. */
function readBatch(output: Buffer): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  for (let at = 0; at < output.length;) {
    const start = output.indexOf('\n', at) + 1;
    const [id, , size] = output.toString('utf8', at, start - 1).split(' ');
    at = start;
    if (size !== undefined) {
      blobs.set(id, output.subarray(start, start + Number(size)));
      at += Number(size) + 1;
    }
  }
  return blobs;
}
