import { mapConcurrently } from '../../core/concurrency';
import { Refusal } from '../../core/errors';
import { Io } from '../../core/io';
import { listed } from '../../core/wording';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { openCluster } from '../remote/cluster';
import { Connections } from '../remote/connections';
import { lostEncryptionKeys, unsavedKeys } from '../remote/keys';
import { RenderedHosts } from '../remote/rendered';
import { foundAs, HOSTS_AT_ONCE, survey, Survey } from '../remote/survey';
import { openSecrets } from '../render/source';
import { SecretsFile } from '../secrets/secrets-file';
import { healthOf } from './health';
import { judgePools } from './pools';
import { problem, Problem, StatusReport, statusText } from './report';
import { syncProblems } from './sync';

export interface StatusOptions {
  readonly secrets?: string;
  readonly format: 'text' | 'json';
}

/** Compares a cluster with its folder, and checks its health. It changes nothing. */
export async function status(
  path: string,
  options: StatusOptions,
  io: Io,
): Promise<{ output: string; ok: boolean }> {
  const cluster = openCluster(path);
  const secrets =
    options.secrets === undefined
      ? undefined
      : (await openSecrets(options.secrets, io, { decrypts: true }))(cluster.record.name);
  const report = await Connections.during((connections) => reportOn(connections, cluster, secrets));
  return {
    output:
      options.format === 'json' ? `${JSON.stringify(report, undefined, 2)}\n` : statusText(report),
    ok: report.ok,
  };
}

async function reportOn(
  connections: Connections,
  cluster: ClusterFolder,
  secrets: SecretsFile | undefined,
): Promise<StatusReport> {
  const found = await survey(connections, cluster, { secrets });
  const { rendered, problems: ofSecrets } = secrets
    ? await checkSecrets(found, secrets)
    : { rendered: undefined, problems: [] };
  const [ofSync, health, { pools, problems: ofPools }] = await Promise.all([
    syncProblems(found, rendered),
    mapConcurrently(found.machines, HOSTS_AT_ONCE, (machine) =>
      healthOf(connections, found, machine),
    ),
    judgePools(found, secrets),
  ]);
  const problems = [
    ...ofSync,
    ...health.flatMap((each) => each.problems),
    ...ofPools,
    ...ofSecrets,
  ];
  return {
    cluster: cluster.record.name,
    ok: problems.length === 0,
    hosts: health.map((each) => each.status),
    pools,
    problems,
  };
}

/** Whether they would do for a restore onto blank machines. */
async function checkSecrets(
  found: Survey,
  secrets: SecretsFile,
): Promise<{ rendered?: RenderedHosts; problems: Problem[] }> {
  const lacking = (message: string, remedy: string): Problem =>
    problem('secrets', undefined, message, remedy);
  let rendered: RenderedHosts;
  try {
    rendered = await RenderedHosts.of(found.cluster, secrets);
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    return {
      problems: error.message
        .split('\n')
        .map((line) => lacking(line, 'Until then, neither apply nor restore can run.')),
    };
  }
  const [controlPlane] = foundAs(found, 'control-plane').filter(
    ({ standing }) => standing === 'member',
  );
  const unsaved = controlPlane ? unsavedKeys(controlPlane, found.cluster.model, secrets) : [];
  // Also where the file is the user's own: a restore onto blank machines would not have it.
  const described = controlPlane && rendered.encryptionConfigOf(controlPlane.host);
  const lost = controlPlane ? lostEncryptionKeys(controlPlane, described ?? '', new Set()) : [];
  return {
    rendered,
    problems: [
      ...(unsaved.length > 0
        ? [
            lacking(
              `The secrets file lacks ${listed(unsaved)}, so a restore would invalidate every token.`,
              'Run "cdk8s-kubeadm secrets" with --fetch-keys.',
            ),
          ]
        : []),
      ...(secrets.ca.cluster?.key
        ? []
        : [
            lacking(
              "The secrets file lacks the cluster CA's key.",
              `Copy ${found.cluster.model.certificatesDir}/ca.key from a control plane into ca.cluster.key.`,
            ),
          ]),
      ...lost.map((message) =>
        lacking(message, 'Without it, a restored cluster could not read its Secrets.'),
      ),
    ],
  };
}
