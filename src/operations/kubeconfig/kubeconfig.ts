import { X509Certificate } from 'node:crypto';
import { unique } from '../../core/collections';
import { errorAt, invalid, Refusal, requireMatch } from '../../core/errors';
import { Io } from '../../core/io';
import { toYaml } from '../../core/yaml';
import { apiUrlOf } from '../../model/endpoint';
import { requireClusters } from '../../model/load/cluster-folder';
import { filesOnDisk } from '../../model/load/file-set';
import { parseDuration } from '../../upstream/go';
import { openSecrets } from '../render/source';
import { Ca, expiryOf, timeText } from '../secrets/authority';
import { clientCertificate } from '../secrets/client-certificate';

export interface KubeconfigOptions {
  readonly secrets: string;
  readonly user: string;
  readonly group?: string[];
  /** A Go duration. */
  readonly ttl: string;
}

const NODE_PREFIX = 'system:node:';
const MASTERS = 'system:masters';

/** A kubeconfig for a person, with a new client certificate. It contacts no host. */
export async function kubeconfig(
  folder: string,
  options: KubeconfigOptions,
  io: Io,
): Promise<{ text: string; notes: string[]; warnings: string[] }> {
  const subject = subjectOf(options);
  const seconds = secondsOf(options.ttl);
  const [cluster, ...others] = requireClusters(filesOnDisk(folder));
  if (others.length > 0) {
    throw errorAt(folder, `a kubeconfig is for one cluster. Name one, such as ${cluster.show()}.`);
  }
  const { name } = cluster.record;
  const server = apiUrlOf(cluster.model);
  if (!server) {
    throw new Refusal(
      `${cluster.show()} does not say where the API server is. Give the cluster a controlPlaneEndpoint, or its control plane an address.`,
    );
  }
  const secrets = (await openSecrets(options.secrets, io, { decrypts: true }))(name);
  const { crt, key } = await clientCertificate(secrets, subject, seconds);
  const ca = secrets.ca.cluster as Ca;

  // With the cluster in its name, the user survives a merge with other clusters' kubeconfigs.
  const login = `${subject.user}@${name}`;
  const text = toYaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': base64(ca.crt) } }],
    users: [
      {
        name: login,
        user: { 'client-certificate-data': base64(crt), 'client-key-data': base64(key) },
      },
    ],
    contexts: [{ name: login, context: { cluster: name, user: login } }],
    'current-context': login,
  });

  const expiry = expiryOf(new X509Certificate(crt));
  const withCa = expiry < expiryOf(ca.certificate) ? '' : ', with the cluster CA';
  const notes = [
    `The certificate of "${subject.user}" expires at ${timeText(expiry)}${withCa}.`,
    'A certificate cannot be revoked, so keep this kubeconfig private.',
  ];
  const warnings = subject.groups.includes(MASTERS)
    ? [
        `${MASTERS} bypasses RBAC, so nothing can take its rights away before it expires. Prefer a group that a role binding names.`,
      ]
    : [];
  return { text, notes, warnings };
}

function subjectOf({ user, group = [] }: KubeconfigOptions): { user: string; groups: string[] } {
  const requireName = (flag: string, name: string): string =>
    requireMatch(flag, 'the name', name, /^\P{Cc}+$/u, 'Give text with no control character.');
  if (user.startsWith(NODE_PREFIX)) {
    throw new Refusal(
      `a name that begins with "${NODE_PREFIX}" is a kubelet's, and would act as that node. Give --user a person's name.`,
    );
  }
  return {
    user: requireName('--user', user),
    groups: unique(group).map((name) => requireName('--group', name)),
  };
}

function secondsOf(ttl: string): number {
  const seconds = parseDuration(ttl);
  if (seconds === undefined || seconds < 1) {
    const remedy = 'Use 1s or more, such as 30m, 8h or 720h. There is no unit for days.';
    throw invalid('--ttl', 'the duration', ttl, remedy);
  }
  return seconds;
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
