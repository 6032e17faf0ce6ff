import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../core/errors';
import { shellWord } from '../../core/shell';
import { listed } from '../../core/wording';
import { toYaml } from '../../core/yaml';
import { ClusterModel } from '../../model/cluster';
import { apiUrlOf } from '../../model/endpoint';
import { helmCommands, HelmRelease } from '../../model/helm';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { changedReleases, isLeftToArgoCd, releasesOf } from '../plan/steps/add-ons';
import { Api } from '../remote/api';
import { LiveChange } from '../remote/change';
import { clientCertificate } from '../secrets/client-certificate';
import { SecretsFile } from '../secrets/secrets-file';
import { NOTHING_CHANGED } from './refuse';
import { Session } from './session';
import { runInBash } from './shell';
import { Step, stepOn, task } from './step';

const ADMIN = { user: 'cdk8s-kubeadm', groups: ['system:masters'] };
const ADMIN_SECONDS = 3600;
const EXEC_API = 'client.authentication.k8s.io/v1';
const CREDENTIAL = 'CDK8S_KUBEADM_CREDENTIAL';

/** Who brings each release that this run may have to change up to date. */
export async function releaseWriters(
  { survey: { cluster, store }, transitions, current }: LiveChange,
  api: Api,
  { isTracked, isInstalling }: { isTracked: boolean; isInstalling: boolean },
): Promise<Record<'helm' | 'argoCd', HelmRelease[]>> {
  const changed = transitions.flatMap(changedReleases);
  const writers: Record<'helm' | 'argoCd', HelmRelease[]> = { helm: [], argoCd: [] };
  for (const release of releasesOf(cluster)) {
    const { name, namespace, unattended } = release;
    if (!changed.includes(release) && (unattended || !store.isCreating)) {
      continue;
    }
    const helmHas = async (labels: string): Promise<boolean> =>
      (await api.kubectl(
        `-n ${shellWord(namespace)} get secrets -l ${shellWord(`owner=helm,name=${name}${labels}`)} -o name`,
      )) !== '';
    const isNewAddOn = unattended && !releasesOf(current).some((old) => old.name === name);
    if (unattended && isInstalling) {
      // The init node installs what is missing, and upgrades nothing.
      writers.helm.push(...((await helmHas(',status=deployed')) ? [release] : []));
    } else if (
      isLeftToArgoCd(transitions[0], release) &&
      (isTracked || (await api.hasApplication(current)))
    ) {
      writers.argoCd.push(release);
    } else if (isNewAddOn || !isTracked || (await helmHas(''))) {
      // An Application of the user's own renders the chart itself, and so leaves no release of Helm's.
      writers.helm.push(release);
    }
  }
  return writers;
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
      `installing ${listed(releases.map(({ name }) => name))} takes ${missing}, which is not on PATH. Install it. ${NOTHING_CHANGED}`,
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
