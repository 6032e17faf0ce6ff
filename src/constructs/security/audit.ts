import { posix } from 'node:path';
import { errorAt, ErrorContext, requireInteger, requireMatch } from '../../core/errors';
import { refuseCredentials } from '../../core/url';
import { placeholderName } from '../../model/placeholder';
import { checkCaCertificate, Feature, fileFeature, requireOwnFolder } from './feature';
import { AuditOptions, AuditWebhookOptions } from './options';

const FOLDER = '/etc/kubernetes/audit';

const DEFAULT_RULES = [
  { level: 'None', nonResourceURLs: ['/healthz*', '/livez*', '/readyz*', '/version'] },
  {
    level: 'None',
    verbs: ['get', 'update'],
    resources: [{ group: 'coordination.k8s.io', resources: ['leases'] }],
  },
  {
    level: 'None',
    resources: ['', 'events.k8s.io'].map((group) => ({ group, resources: ['events'] })),
  },
  // Their bodies hold credentials.
  {
    level: 'Metadata',
    resources: [
      { group: '', resources: ['secrets', 'configmaps', 'serviceaccounts/token'] },
      { group: 'authentication.k8s.io', resources: ['tokenreviews'] },
    ],
  },
  { level: 'None', userGroups: ['system:nodes'], verbs: ['get', 'list', 'watch'] },
  { level: 'Request', verbs: ['create', 'update', 'patch', 'delete', 'deletecollection'] },
  { level: 'Metadata' },
];

export function auditLog(place: ErrorContext, options: AuditOptions): Feature {
  const field = 'security.audit.logPath';
  const logPath = requireOwnFolder(
    place,
    field,
    options.logPath ?? '/var/log/kubernetes/audit/audit.log',
  );
  const limit = (name: 'maxAgeDays' | 'maxBackups' | 'maxSizeMb', fallback: number): string =>
    String(requireInteger(place, `security.audit.${name}`, options[name] ?? fallback, 0));
  const policy = fileFeature('audit-policy-file', `${FOLDER}/policy.yaml`, [
    {
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      omitStages: ['RequestReceived'],
      rules: options.rules ?? DEFAULT_RULES,
    },
  ]);
  const webhook = options.webhook && auditWebhook(place, options.webhook);
  return {
    flags: {
      ...policy.flags,
      ...webhook?.flags,
      'audit-log-path': logPath,
      'audit-log-maxage': limit('maxAgeDays', 30),
      'audit-log-maxbackup': limit('maxBackups', 10),
      'audit-log-maxsize': limit('maxSizeMb', 100),
    },
    files: [...policy.files, ...(webhook?.files ?? [])],
    mounts: [
      ...policy.mounts,
      { name: 'audit-log', hostPath: posix.dirname(logPath), pathType: 'DirectoryOrCreate' },
    ],
  };
}

/** The API server takes the collector's address and credentials as a kubeconfig, beside the policy. */
function auditWebhook(
  place: ErrorContext,
  { url, caCertificate, token }: AuditWebhookOptions,
): Feature {
  const field = 'security.audit.webhook';
  refuseCredentials(place, `${field}.url`, url);
  const remedy = 'Use a URL with no query, such as "https://audit.example.com/events".';
  // The URL is not shown, since a query is likely to hold a key.
  if (`${url}`.includes('?')) {
    throw errorAt(place, `${field}.url has a query. ${remedy}`);
  }
  requireMatch(place, `${field}.url`, url, /^https?:\/\/[^\s/?#]+(\/[^\s?#]*)?$/, remedy);
  checkCaCertificate(place, `${field}.caCertificate`, caCertificate);
  if (token !== undefined && placeholderName(token) === undefined) {
    throw errorAt(
      place,
      `${field}.token must be a placeholder, since anything else would be committed. Write "<secret:value.auditToken>", and put the token into the secrets file.`,
    );
  }
  if (token !== undefined) {
    requireMatch(place, `${field}.url`, url, /^https:/, 'The token is sent only over https.');
  }
  const name = 'audit';
  const authority = caCertificate && Buffer.from(caCertificate).toString('base64');
  return fileFeature('audit-webhook-config-file', `${FOLDER}/webhook.yaml`, [
    {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server: url, 'certificate-authority-data': authority } }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    },
  ]);
}
