// Every control plane keeps the cluster folders that hosts are at, in HOST_PATH.folders: each as
// gzipped JSON of its paths and texts, named by its id, beside an index.
import { posix } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { getOrAdd, unique } from '../../core/collections';
import { mapConcurrently } from '../../core/concurrency';
import { HOST_PATH } from '../../model/host-paths';
import { isRepetition } from '../../model/layout';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { filesInMemory } from '../../model/load/file-set';
import { folderId } from '../../model/load/folder-id';
import { Machine } from '../plan/actions/ssh';
import { Connections } from './connections';
import { storeInput } from './machine-record';

interface Index {
  /** It rises with each write. The control plane with the highest has the truth. */
  readonly serial: number;
  /** The folders that the whole cluster has been at. The last is the present one. */
  readonly finished: string[];
  /** Those that runs have begun since. */
  readonly started: string[];
}

const INDEX = `${HOST_PATH.folders}/index.json`;
const SUFFIX = '.json.gz';
/** Machines from an older template are recognised by these. */
const KEPT = 10;

export class FolderStore {
  public static async read(
    connections: Connections,
    controlPlanes: readonly Machine[],
  ): Promise<FolderStore> {
    const store = new FolderStore(connections);
    const listings = await mapConcurrently(controlPlanes, controlPlanes.length, async (on) => ({
      on,
      ...(await store.list(on)),
    }));
    for (const { on, index, ids } of listings) {
      if (index.serial > store.index.serial) {
        store.index = index;
      }
      await store.download(
        on,
        ids.filter((id) => !store.archives.has(id)),
      );
    }
    return store;
  }

  private index: Index = { serial: 0, finished: [], started: [] };
  private readonly archives = new Map<string, Buffer>();
  private readonly opened = new Map<string, ClusterFolder>();

  private constructor(private readonly connections: Connections) {}

  /** The folder that the last finished run left the cluster at. */
  public get current(): ClusterFolder | undefined {
    return this.get(this.index.finished.at(-1));
  }

  public get started(): ClusterFolder[] {
    return this.index.started.flatMap((id) => this.get(id) ?? []);
  }

  /** The newest first. */
  public get all(): ClusterFolder[] {
    const { finished, started } = this.index;
    return unique([...[...finished, ...started].reverse(), ...this.archives.keys()]).flatMap(
      (id) => this.get(id) ?? [],
    );
  }

  /** Whether the run that creates the cluster has yet to finish. */
  public get isCreating(): boolean {
    return this.index.finished.length === 0 && this.index.started.length > 0;
  }

  /** With no run unfinished. */
  public isAt(folder: ClusterFolder): boolean {
    return this.index.started.length === 0 && this.index.finished.at(-1) === folderId(folder);
  }

  public hasLeft(folder: ClusterFolder): boolean {
    const { finished } = this.index;
    return finished.includes(folderId(folder)) && finished.at(-1) !== folderId(folder);
  }

  public get(id: string | undefined): ClusterFolder | undefined {
    const archive = id && this.archives.get(id);
    return archive ? getOrAdd(this.opened, id, () => unpacked(id, archive)) : undefined;
  }

  /** `current` is absent while a cluster is created. */
  public async begin(
    on: readonly Machine[],
    target: ClusterFolder,
    current: ClusterFolder | undefined,
  ): Promise<void> {
    const { finished, started } = this.index;
    const id = current && this.add(current);
    await this.write(on, {
      finished: id === undefined ? finished : withLast(finished, id),
      started: withLast(started, this.add(target)),
    });
  }

  /** With `prunes`, no host is at an older folder, and only the last few are kept. */
  public async finish(
    on: readonly Machine[],
    target: ClusterFolder,
    prunes: boolean,
  ): Promise<void> {
    const finished = withLast(this.index.finished, this.add(target));
    for (const id of prunes ? [...this.archives.keys()] : []) {
      if (!finished.slice(-KEPT).includes(id)) {
        this.archives.delete(id);
      }
    }
    await this.write(on, { finished, started: [] });
  }

  /** It reaches the control planes with the next write. */
  public add(folder: ClusterFolder): string {
    const id = folderId(folder);
    getOrAdd(this.archives, id, () => packed(folder));
    return id;
  }

  private async download(on: Machine, ids: readonly string[]): Promise<void> {
    if (ids.length > 0) {
      const commands = ids.map((id) => [id, `base64 -w0 ${pathOf(id)}`]);
      const texts = await this.connections.ask<string>(on, Object.fromEntries(commands));
      ids.forEach((id) => this.archives.set(id, Buffer.from(texts[id], 'base64')));
    }
  }

  private async list(on: Machine): Promise<{ index: Index; ids: string[] }> {
    const { index, names } = await this.connections.ask(on, {
      index: `cat ${INDEX}`,
      names: `ls ${HOST_PATH.folders}`,
    });
    return {
      index: index === '' ? { serial: 0, finished: [], started: [] } : JSON.parse(index),
      ids: names
        .split('\n')
        .filter((name) => /^[\da-f]+\.json\.gz$/.test(name))
        .map((name) => posix.basename(name, SUFFIX)),
    };
  }

  private async write(machines: readonly Machine[], lists: Omit<Index, 'serial'>): Promise<void> {
    this.index = { serial: this.index.serial + 1, ...lists };
    const store = (on: Machine, path: string, bytes: Buffer): Promise<string> =>
      this.connections.run(on, storeInput(path, bytes.length), bytes);
    await mapConcurrently(machines, machines.length, async (on) => {
      const { ids } = await this.list(on);
      for (const [id, archive] of [...this.archives].filter(([each]) => !ids.includes(each))) {
        await store(on, pathOf(id), archive);
      }
      await store(on, INDEX, Buffer.from(JSON.stringify(this.index)));
      const pruned = ids.filter((id) => !this.archives.has(id));
      if (pruned.length > 0) {
        await this.connections.run(on, `rm ${pruned.map(pathOf).join(' ')}`);
      }
    });
  }
}

function pathOf(id: string): string {
  return `${HOST_PATH.folders}/${id}${SUFFIX}`;
}

function withLast(ids: readonly string[], last: string): string[] {
  return [...ids.filter((id) => id !== last), last];
}

function packed({ files }: ClusterFolder): Buffer {
  const texts = [...files]
    .filter(([path]) => !isRepetition(path))
    .map(([path, { text }]) => [path, text]);
  return gzipSync(JSON.stringify(Object.fromEntries(texts)));
}

function unpacked(id: string, archive: Buffer): ClusterFolder {
  const texts: Record<string, string> = JSON.parse(gunzipSync(archive).toString());
  const files = new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
  return new ClusterFolder(filesInMemory(pathOf(id), files), '');
}
