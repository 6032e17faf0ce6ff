// Surveys of clusters that exist only as data.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Host } from '../../../src/model/host';
import { ClusterFolder } from '../../../src/model/load/cluster-folder';
import { folderId } from '../../../src/model/load/folder-id';
import { Connections } from '../../../src/operations/remote/connections';
import { Facts } from '../../../src/operations/remote/facts';
import { FolderStore } from '../../../src/operations/remote/folder-store';
import {
  checksumOf,
  EMPTY_RECORD,
  MachineRecord,
} from '../../../src/operations/remote/machine-record';
import { Found, Survey } from '../../../src/operations/remote/survey';
import { parseSecrets } from '../../../src/operations/secrets/secrets-file';
import { FIXTURES } from '../../support/project';
import { Description, filesOf, setOf } from '../plan/support';

export const [SECRETS] = parseSecrets(
  'secrets.yaml',
  fs.readFileSync(path.join(FIXTURES, 'secrets.yaml'), 'utf8'),
);

export const BLANK: Facts = {
  hostname: 'localhost',
  bootId: 'boot',
  isNode: false,
  hasEtcdData: false,
  isKubeadmDone: false,
  hasUndo: false,
  hasCni: false,
  podVersions: [],
  isApiReady: false,
  encryptionConfig: '',
  checksums: new Map(),
  texts: new Map(),
};

export function folderOf(description?: Description): ClusterFolder {
  return new ClusterFolder(setOf(filesOf(description)), '');
}

export function hostOf({ model }: ClusterFolder, name: string): Host {
  return model.hosts.get(name)!;
}

/** A node that `apply` has brought to a folder. */
export function factsAt(
  folder: ClusterFolder,
  name: string,
  record: Partial<MachineRecord> = {},
): Facts {
  const { files, role } = hostOf(folder, name);
  const texts = new Map([...files].map(([file, { text }]) => [file, text]));
  const checksums = new Map([...texts].map(([file, text]) => [file, checksumOf(text)]));
  return {
    ...BLANK,
    hostname: name,
    nodeName: name,
    isNode: true,
    isKubeadmDone: true,
    isApiReady: role === 'control-plane',
    kubeletVersion: folder.model.version,
    record: {
      ...EMPTY_RECORD,
      cluster: 'prod',
      host: name,
      folder: folderId(folder),
      files: checksums,
      ...record,
    },
    checksums,
    texts,
  };
}

export type Machines = Record<string, Omit<Found, 'host'>>;

export const blank = { standing: 'blank', facts: BLANK } as const;
export const dead = { standing: 'unreachable', problem: 'It does not answer.' } as const;
export const memberAt = (...args: Parameters<typeof factsAt>) =>
  ({ standing: 'member', facts: factsAt(...args) }) as const;

/** A host that `machines` leaves out is at the last finished folder or, if that lacks it, blank. */
export async function surveyOf(
  cluster: ClusterFolder,
  finished: ClusterFolder[],
  machines: Machines = {},
  started: ClusterFolder[] = [],
): Promise<Survey> {
  const store = await FolderStore.read({} as Connections, []);
  const current = finished.at(-1);
  for (const folder of finished) {
    await store.finish([], folder, false);
  }
  for (const folder of started) {
    await store.begin([], folder, current);
  }
  const found = (name: string) =>
    machines[name] ?? (current?.model.hosts.has(name) ? memberAt(current, name) : blank);
  return {
    cluster,
    store,
    machines: [...cluster.model.hosts.values()].map((host) => ({ host, ...found(host.name) })),
    foreignNodes: [],
  };
}
