// Finds the folder that the cluster and each machine is at: the one that the records name or,
// without records, the known one whose files differ least from the machine's.
import { Refusal } from '../../core/errors';
import { Host } from '../../model/host';
import { KUBEADM_FILES } from '../../model/host-paths';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { folderId } from '../../model/load/folder-id';
import { documentsOf } from '../../model/read/file';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { fieldChanges } from '../plan/compare/fields';
import { differingFiles, FileState, fileStateOf, hasFile, lastingFiles } from './drift';
import { Facts, filesByKubeadm } from './facts';
import { EMPTY_RECORD } from './machine-record';
import { Found, Survey } from './survey';

/** Where one machine of the cluster stands. */
export interface StartingPoint extends FileState {
  readonly folder: ClusterFolder;
  /** The host, as that folder describes it. */
  readonly before: Host;
  /** The other folders that unfinished runs were taking it to. */
  readonly unfinished: ClusterFolder[];
}

const FROM_REMEDY =
  'Name the folder or git revision that they were made from with --from. If that is this one, they have drifted.';

/** The folder that the cluster as a whole is at. */
export function currentFolderOf(survey: Survey, from: ClusterFolder | undefined): ClusterFolder {
  const { store, cluster } = survey;
  const recorded = store.current ?? store.started.at(-1);
  const members = survey.machines.filter(
    ({ standing, host }) => standing === 'member' && !host.machine,
  );
  if (recorded) {
    const fitsBetter =
      from &&
      sum(members.map((found) => distance(found, from))) <
        sum(members.map((found) => distance(found, recorded)));
    return fitsBetter ? from : recorded;
  }
  const elsewhere = from
    ? []
    : members.flatMap((found) => signOfAnotherFolder(found, cluster) ?? []);
  if (elsewhere.length > 0) {
    throw new Refusal(
      `no control plane says which folder the hosts are at, and it is not ${cluster.show()}: ${elsewhere[0]}. ${FROM_REMEDY}`,
    );
  }
  return from ?? cluster;
}

/** Absent when no known folder describes the host with the version that it runs. */
export function startingPointOf(
  found: Found,
  { store, cluster }: Survey,
  { current, from }: { current: ClusterFolder; from?: ClusterFolder },
  rendered?: ReadonlyMap<string, string>,
): StartingPoint | undefined {
  const facts = found.facts as Facts;
  const { record = EMPTY_RECORD, kubeletVersion } = facts;
  const open = (id: string | undefined): ClusterFolder | undefined =>
    id === folderId(cluster) ? cluster : store.get(id);
  const recorded = open(record.folder ?? record.targets.at(-1));
  const candidates = (recorded ? [recorded, from] : [current, from, ...store.all, cluster]).filter(
    (each): each is ClusterFolder =>
      each !== undefined &&
      hostIn(each, found.host) !== undefined &&
      (each === recorded || !kubeletVersion || each.model.version?.text === kubeletVersion.text),
  );
  const [folder] = candidates.sort((a, b) => distance(found, a) - distance(found, b));
  if (!folder) {
    return undefined;
  }
  const before = hostIn(folder, found.host) as Host;
  const unfinished = record.targets
    .filter((id) => id !== folderId(cluster) && id !== folderId(folder))
    .flatMap((id) => store.get(id) ?? [])
    .filter((each) => hostIn(each, found.host));
  // Without its folder, a record says no more than the script's does.
  const trusted = facts.record && {
    ...record,
    folder: folder === recorded ? record.folder : undefined,
  };
  const { drifted, stale } = fileStateOf(
    before,
    found.host,
    { ...facts, record: trusted },
    rendered,
  );
  const isSettled = folder === recorded && record.targets.length === 0;
  const edited = filesByKubeadm(folder.model, before).filter(
    (path) =>
      isSettled && record.files.has(path) && record.files.get(path) !== facts.checksums.get(path),
  );
  // The folder that it was at went with the control planes, so nothing says which settings its kubelet has.
  const isInDoubt = before.node && record.folder && !recorded;
  return {
    folder,
    before,
    unfinished,
    drifted: [...drifted, ...edited],
    stale: [
      ...stale,
      ...filesByKubeadm(folder.model, before).filter((path) => record.writing.includes(path)),
      ...(isInDoubt ? [DEFAULT_PATH.kubeletConfig] : []),
    ],
  };
}

/** The same host or machine as another folder describes it. It is still reached as it is now. */
export function hostIn(
  { model }: ClusterFolder,
  { name, machine, record }: Host,
): Host | undefined {
  const host = model.hosts.get(name);
  return host && { ...host, machine, record: { ...host.record, ssh: record.ssh } };
}

/** The number of files that differ, plus a fraction for the kubelet's settings. */
function distance({ host, facts }: Found, folder: ClusterFolder): number {
  const described = folder.model.hosts.get(host.name);
  if (!described || !facts) {
    return host.files.size;
  }
  // The cluster's kubelet settings are in no file of a worker's, so those that it runs with break a tie.
  const [running] = documentsOf({
    path: DEFAULT_PATH.kubeletConfig,
    text: facts.texts.get(DEFAULT_PATH.kubeletConfig) ?? '',
  });
  const settings = running ? fieldChanges(described.kubelet?.config?.raw, running.raw).length : 0;
  return differingFiles(described, facts).length + settings / (settings + 1);
}

function signOfAnotherFolder({ host, facts }: Found, cluster: ClusterFolder): string | undefined {
  const { kubeletVersion, record, checksums } = facts as Facts;
  if (kubeletVersion && kubeletVersion.text !== cluster.model.version?.text) {
    return `${host.name} runs ${kubeletVersion.text}`;
  }
  // The init node's copy of the manifests tells of a change to those.
  const paths = [...host.files.keys()].filter(
    (path) => checksums.has(path) || (record && lastingFiles(host).includes(path)),
  );
  const isAsWritten = (path: string): boolean =>
    record ? record.files.get(path) === checksums.get(path) : KUBEADM_FILES.includes(path);
  const path = paths.find(
    (each) =>
      !host.record.files[each].generatedScript &&
      isAsWritten(each) &&
      !hasFile(host, facts as Facts, each),
  );
  return path && `${host.name} has another ${path}`;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
