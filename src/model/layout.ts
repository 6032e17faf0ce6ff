// The layout of dist/<cluster>. Users point Argo CD and their scripts at these paths.
import { posix } from 'node:path';

export const RECORD_FILE = 'cluster.json';
export const README_FILE = 'README.md';
/** In the output folder, while a synthesis writes and after one was killed. */
export const STAGING_FOLDER = '.synthesizing';

export const FOLDER = { manifests: 'manifests', hosts: 'hosts', helm: 'helm', argoCd: 'argocd' };

export const APPLICATION_FILE = `${FOLDER.argoCd}/application.yaml`;
/** Has an Application for each unattended Helm release. */
export const ADD_ON_FOLDER = `${FOLDER.argoCd}/add-ons`;
/** Argo CD reads it in the folder that an Application names. */
export const ARGO_CD_SOURCE_FILE = '.argocd-source.yaml';

export function addOnApplicationFile(release: string): string {
  return `${ADD_ON_FOLDER}/${release}.yaml`;
}

/** The folder of each format of user data, and the suffix of a host's file in it. */
const USER_DATA_SUFFIXES = { 'cloud-init': '.yaml' };
export type UserDataFolder = keyof typeof USER_DATA_SUFFIXES;
export const USER_DATA_FOLDERS = Object.keys(USER_DATA_SUFFIXES) as UserDataFolder[];

/** What `render` writes too, with the secrets filled in. */
export const RENDERED_FOLDERS = [FOLDER.hosts, ...USER_DATA_FOLDERS];
/** What synthesis writes beside the record, and so may delete. */
export const GENERATED_ENTRIES = [...Object.values(FOLDER), ...USER_DATA_FOLDERS, README_FILE];

const HOST_FILE = new RegExp(`^${FOLDER.hosts}/([^/]+)(/.*)$`);

export function isInFolder(path: string, folder: string): boolean {
  return path.startsWith(folder) && path[folder.length] === '/';
}

/** `path` is absolute, as on the host. */
export function hostFilePath(host: string, path: string): string {
  return `${FOLDER.hosts}/${host}${path}`;
}

export function parseHostFilePath(file: string): { host: string; path: string } | undefined {
  const match = HOST_FILE.exec(file);
  return match ? { host: match[1], path: match[2] } : undefined;
}

export function userDataPath(folder: UserDataFolder, host: string): string {
  return `${folder}/${host}${USER_DATA_SUFFIXES[folder]}`;
}

/** The host that a file in one of the rendered folders belongs to. */
export function hostOfFile(file: string): string {
  return parseHostFilePath(file)?.host ?? posix.parse(file).name;
}

/** Beside the folder of a chart that is no `Cluster`: where cdk8s writes its API objects. */
export function chartFile(folder: string): string {
  return `${folder}.k8s.yaml`;
}

/** These follow from the library's version and the other files, and no host or plan acts on them. */
export const GUIDES = [README_FILE, ARGO_CD_SOURCE_FILE];

/** The guides and the user data only repeat what the other files say. */
export function isRepetition(file: string): boolean {
  return GUIDES.includes(file) || USER_DATA_FOLDERS.some((folder) => isInFolder(file, folder));
}
