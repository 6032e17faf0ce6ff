import { listed } from '../../core/wording';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { folderId } from '../../model/load/folder-id';
import { manifestObjects } from '../plan/cluster';
import { compareObjects, ObjectChanges, titleOf } from '../plan/compare/objects';
import {
  changedReleases,
  deleteKeptObjects,
  deleteObjects,
  kubeProxyStep,
} from '../plan/steps/add-ons';
import { Api, APPLY_AS_ARGO_CD, manifestText } from '../remote/api';
import { LiveChange } from '../remote/change';
import { RenderedHosts } from '../remote/rendered';
import { canBeReady } from './change-steps';
import { helmSteps, releaseWriters } from './helm';
import { awaitInstaller, restartInstaller, unfinishedInstaller } from './installer';
import { Session } from './session';
import { Step, stepOn, task } from './step';

export interface AddOnSteps {
  /** For a creation that stopped: no node becomes Ready without these. */
  readonly first: Step[];
  readonly addOns: Step[];
  readonly last: Step[];
  readonly objects: ObjectChanges;
  /** Whether Argo CD, and not this run, applies the manifests. */
  readonly isTracked: boolean;
  /** Set while Argo CD has yet to sync. `blocks`: some steps are left for a run after that. */
  readonly awaitsSync?: 'blocks' | 'alone';
}

/** The manifests and Helm releases. There is one writer: Argo CD where it tracks them, and else this run. */
export async function addOnSteps(
  session: Session,
  change: LiveChange,
  api: Api,
  rendered: RenderedHosts,
): Promise<AddOnSteps> {
  const installer = unfinishedInstaller(change.survey);
  const steps = await writingSteps(session, change, api, installer !== undefined);
  if (!installer) {
    return steps;
  }
  const wait = awaitInstaller(session, change.survey, installer, canBeReady(change.survey));
  return {
    ...steps,
    first: [restartInstaller(session, rendered, installer), ...steps.first],
    last: [...steps.last, ...wait],
  };
}

async function writingSteps(
  session: Session,
  change: LiveChange,
  api: Api,
  isInstalling: boolean,
): Promise<AddOnSteps> {
  const { cluster, store } = change.survey;
  const [main] = change.transitions;
  const compared = change.transitions.map(({ oldFolder }) =>
    compareObjects(manifestObjects(oldFolder), manifestObjects(cluster)),
  );
  // An object that was deleted, or recreated already, is free to have another selector.
  const isInTheWay =
    compared[0].immutable.length > 0 && !(await api.accepts(compared[0].immutable));
  const objects = isInTheWay ? compared[0] : { ...compared[0], refusals: [] };
  const hasManifests = await api.hasManifests(cluster);
  const differs = !hasManifests || compared.some(({ syncs }) => syncs.length > 0);
  const upgradesHelm =
    store.isCreating || change.transitions.some((each) => changedReleases(each).length > 0);
  const isTracked = (differs || upgradesHelm) && (await api.isSyncedByArgoCd(change.current));
  const releases = await releaseWriters(change, api, { isTracked, isInstalling });
  const helm = helmSteps(session, cluster, releases.helm);
  const releasesAwait = releases.argoCd.length > 0 ? 'alone' : undefined;
  const afterSync = kubeProxyStep(main, objects);
  const deletions = deleteKeptObjects(
    change.transitions,
    compared.flatMap(({ kept }) => kept),
  );
  if (!isTracked) {
    const pruned = compared.flatMap((each) => each.pruned);
    const prune = stepOn(undefined, `Delete ${listed(pruned.map(titleOf))}`, deleteObjects(pruned));
    const installs = [...helm, ...(differs ? [applyManifests(cluster, api, objects)] : [])];
    return {
      first: store.isCreating ? installs : [],
      addOns: [...(store.isCreating ? [] : installs), ...afterSync],
      last: [...(pruned.length > 0 ? [prune] : []), ...deletions],
      objects,
      isTracked,
      awaitsSync: releasesAwait,
    };
  }
  const dependent = [...afterSync, ...deletions];
  // That an object has left git does not show in the cluster, so only a second run may delete it.
  const isSecondRun = store.started.some((each) => folderId(each) === folderId(cluster));
  const isSynced = hasManifests && (isSecondRun || deletions.length === 0);
  const awaitsSync = isSynced ? releasesAwait : dependent.length > 0 ? 'blocks' : 'alone';
  return {
    first: [],
    addOns: helm,
    last: isSynced ? dependent : [],
    objects,
    isTracked,
    awaitsSync,
  };
}

/** As the bootstrap script does, under Argo CD's field manager, so that it can take over later. */
function applyManifests(cluster: ClusterFolder, api: Api, { syncs }: ObjectChanges): Step {
  const text = manifestText(cluster);
  const restarts = syncs
    .filter(({ rollsPods }) => rollsPods)
    .map(({ object }) => `the pods of ${object}`);
  return stepOn(
    undefined,
    'Apply the manifests, which no Argo CD tracks',
    [
      task(
        'apply the manifests',
        async () => text && api.kubectl(`${APPLY_AS_ARGO_CD} -f -`, text),
      ),
    ],
    { restarts },
  );
}
