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
import { Api } from '../remote/api';
import { clientCertificate } from '../secrets/client-certificate';
import { SecretsFile } from '../secrets/secrets-file';
import { Session } from './session';
import { runInBash } from './shell';
import { Step, stepOn, task } from './step';

const ADMIN = { user: 'cdk8s-kubeadm', groups: ['system:masters'] };
const ADMIN_SECONDS = 3600;
const EXEC_API = 'client.authentication.k8s.io/v1';
const CREDENTIAL = 'CDK8S_KUBEADM_CREDENTIAL';

/** Argo CD renders a chart itself, and so leaves no release of Helm's. */
export async function releasesOfOurs(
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
