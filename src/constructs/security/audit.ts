import { posix } from 'node:path';
import { ErrorContext, invalid, requireInteger } from '../../core/errors';
import { requireHostPath } from '../../core/paths';
import { Feature, fileFeature } from './feature';
import { AuditOptions } from './options';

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
  const logPath = requireHostPath(
    place,
    field,
    options.logPath ?? '/var/log/kubernetes/audit/audit.log',
  );
  const folder = posix.dirname(logPath);
  if (posix.dirname(folder) === '/') {
    throw invalid(place, field, logPath, 'Its folder is mounted, so give it one of its own.');
  }
  const limit = (name: 'maxAgeDays' | 'maxBackups' | 'maxSizeMb', fallback: number): string =>
    String(requireInteger(place, `security.audit.${name}`, options[name] ?? fallback, 0));
  const policy = fileFeature('audit-policy-file', '/etc/kubernetes/audit/policy.yaml', [
    {
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      omitStages: ['RequestReceived'],
      rules: options.rules ?? DEFAULT_RULES,
    },
  ]);
  return {
    flags: {
      ...policy.flags,
      'audit-log-path': logPath,
      'audit-log-maxage': limit('maxAgeDays', 30),
      'audit-log-maxbackup': limit('maxBackups', 10),
      'audit-log-maxsize': limit('maxSizeMb', 100),
    },
    files: policy.files,
    mounts: [
      ...policy.mounts,
      { name: 'audit-log', hostPath: folder, pathType: 'DirectoryOrCreate' },
    ],
  };
}
