import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { mapConcurrently } from '../../core/concurrency';
import { InputError } from '../../core/errors';
import { shellWord } from '../../core/shell';
import { listed } from '../../core/wording';
import { toYaml } from '../../core/yaml';
import { ClusterModel } from '../../model/cluster';
import { apiUrlOf } from '../../model/endpoint';
import { helmCommands, HelmRelease } from '../../model/helm';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { folderId } from '../../model/load/folder-id';
import { manifestObjects } from '../plan/cluster';
import { compareObjects, ObjectChanges, titleOf } from '../plan/compare/objects';
import { deleteKeptObjects, deleteObjects, helmStep, kubeProxyStep } from '../plan/steps/add-ons';
import { Api, manifestText } from '../remote/api';
import { LiveChange } from '../remote/change';
import { clientCertificate } from '../secrets/client-certificate';
import { SecretsFile } from '../secrets/secrets-file';
import { Session } from './session';
import { runInBash } from './shell';
import { Step, stepOn, task, Task } from './step';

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

const ADMIN = { user: 'cdk8s-kubeadm', groups: ['system:masters'] };
const ADMIN_SECONDS = 3600;
const CREDENTIAL = 'CDK8S_KUBEADM_CREDENTIAL';

/** The manifests and Helm releases. There is one writer: Argo CD where it tracks them, and else this run. */
export async function addOnSteps(
  session: Session,
  change: LiveChange,
  api: Api,
): Promise<AddOnSteps> {
  const { cluster, store } = change.survey;
  const [main] = change.transitions;
  const compared = change.transitions.map(({ oldFolder }) =>
    compareObjects(manifestObjects(oldFolder), manifestObjects(cluster)),
  );
  // An object that was deleted, or made anew already, is free to have another selector.
  const isInTheWay =
    compared[0].immutable.length > 0 && !(await api.accepts(compared[0].immutable));
  const objects = isInTheWay ? compared[0] : { ...compared[0], refusals: [] };
  const hasManifests = await api.hasManifests(cluster);
  const differs = !hasManifests || compared.some(({ syncs }) => syncs.length > 0);
  const upgradesHelm =
    store.isCreating || change.transitions.some((each) => helmStep(each).length > 0);
  const isTracked = (differs || upgradesHelm) && (await api.isSyncedByArgoCd(change.current));
  const releases = upgradesHelm ? await releasesOfOurs(cluster, api, isTracked) : [];
  const helm = helmSteps(session, cluster, releases);
  const afterSync = kubeProxyStep(main, objects);
  const deletions = deleteKeptObjects({ ...objects, kept: compared.flatMap(({ kept }) => kept) });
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
    };
  }
  const dependent = [...afterSync, ...deletions];
  // That an object has left git does not show in the cluster, so only a second run may delete it.
  const isSecondRun = store.started.some((each) => folderId(each) === folderId(cluster));
  const isSynced = hasManifests && (isSecondRun || deletions.length === 0);
  const awaitsSync = isSynced ? undefined : dependent.length > 0 ? 'blocks' : 'alone';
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
function applyManifestsTask(cluster: ClusterFolder, api: Api): Task {
  const text = manifestText(cluster);
  return task(
    'apply the manifests',
    async () =>
      text &&
      api.kubectl(
        'apply --server-side --force-conflicts --field-manager argocd-controller -f -',
        text,
      ),
  );
}

function applyManifests(cluster: ClusterFolder, api: Api, { syncs }: ObjectChanges): Step {
  const restarts = syncs
    .filter(({ rollsPods }) => rollsPods)
    .map(({ object }) => `the pods of ${object}`);
  return stepOn(
    undefined,
    'Apply the manifests, which no Argo CD tracks',
    [applyManifestsTask(cluster, api)],
    { restarts },
  );
}

/** Argo CD renders a chart itself, and so leaves no release of Helm's. */
async function releasesOfOurs(
  { record }: ClusterFolder,
  api: Api,
  isTracked: boolean,
): Promise<HelmRelease[]> {
  const releases = record.helmReleases ?? [];
  const found = await mapConcurrently(isTracked ? releases : [], 1, ({ name, namespace }) =>
    api.kubectl(
      `-n ${shellWord(namespace)} get secrets -l ${shellWord(`owner=helm,name=${name}`)} -o name`,
    ),
  );
  return releases.filter((_, index) => found[index] !== '');
}

/** Runs the operator's Helm, whose kubeconfig has its key from the environment and not from a file. */
export function helmSteps(
  session: Session,
  cluster: ClusterFolder,
  releases: readonly HelmRelease[],
): Step[] {
  const needed = releases.flatMap(({ crdChart }) => (crdChart ? ['helm', 'kubectl'] : ['helm']));
  const missing = needed.find((program) => spawnSync(program, ['help']).error);
  if (missing) {
    throw new InputError(
      `installing ${listed(releases.map(({ name }) => name))} takes ${missing}, which is not on PATH. Install it. No host has changed.`,
    );
  }
  return releases.map((release) => {
    const install = task('run Helm', async () => {
      const { connections, secrets, log } = session;
      const [values, kubeconfig] = [release.valuesFile, 'kubeconfig'].map((name) =>
        join(connections.folder, name),
      );
      fs.mkdirSync(dirname(values), { recursive: true });
      fs.writeFileSync(values, cluster.text(release.valuesFile));
      fs.writeFileSync(kubeconfig, keylessKubeconfig(cluster.model, secrets));
      const { crt, key } = await clientCertificate(secrets, ADMIN, ADMIN_SECONDS);
      const credential = {
        apiVersion: EXEC_API,
        kind: 'ExecCredential',
        status: { clientCertificateData: crt, clientKeyData: key },
      };
      await runInBash(connections, helmCommands(release, connections.folder), {
        env: { KUBECONFIG: kubeconfig, [CREDENTIAL]: JSON.stringify(credential) },
        onLine: (line) => log.write('helm:', line),
      });
    });
    return stepOn(undefined, `Install or upgrade the Helm release ${release.name}`, [install], {
      restarts: ['the pods that the chart rolls'],
    });
  });
}

const EXEC_API = 'client.authentication.k8s.io/v1';

function keylessKubeconfig(cluster: ClusterModel, { ca }: SecretsFile): string {
  const name = 'apply';
  const authority = Buffer.from(ca.cluster?.crt ?? '').toString('base64');
  const exec = {
    apiVersion: EXEC_API,
    command: 'printenv',
    args: [CREDENTIAL],
    interactiveMode: 'Never',
  };
  return toYaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [
      { name, cluster: { server: apiUrlOf(cluster), 'certificate-authority-data': authority } },
    ],
    users: [{ name, user: { exec } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}
