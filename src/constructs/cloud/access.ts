import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { k8s } from '../../synth/k8s/k8s';
import { addCriticalObject } from '../../synth/k8s/objects';
import { Account, addClusterAccess, addRoleBinding, allow } from '../../synth/k8s/rbac';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { CloudSpec } from './provider';

const LEASES = 'leases.coordination.k8s.io';

/** Every call that the node, lifecycle, service and route controllers of k8s.io/cloud-provider make. */
const SHARED_RULES = [
  allow('events', ['create', 'patch', 'update']),
  allow('nodes', ['get', 'list', 'watch', 'patch', 'update', 'delete']),
  allow('nodes/status', ['patch']),
  allow('services', ['list', 'watch']),
  allow('services/status', ['patch']),
];

const SCRAPER_CHECKS = [
  allow('tokenreviews.authentication.k8s.io', ['create']),
  allow('subjectaccessreviews.authorization.k8s.io', ['create']),
];

export function accountOf(spec: CloudSpec): Account {
  const name = spec.serviceAccountName ?? 'cloud-controller-manager';
  return { name, namespace: SYSTEM_NAMESPACE };
}

/** Adds the controller's account, and the least rights that it works with. */
export function addControllerAccess(
  scope: Construct,
  spec: CloudSpec,
  { leaseName, exposeMetrics }: { leaseName: string; exposeMetrics?: boolean },
): { serviceAccount: ApiObject; clusterRole: ApiObject; role: ApiObject } {
  const account = accountOf(spec);
  const roleName = spec.roleName ?? 'system:cloud-controller-manager';
  const access = addClusterAccess(scope, {
    account,
    roleName,
    bindingName: spec.bindingName,
    rules: [
      ...SHARED_RULES,
      ...(spec.clusterRules ?? []),
      ...(exposeMetrics ? SCRAPER_CHECKS : []),
    ],
  });
  const role = addCriticalObject(
    scope,
    'role',
    k8s.KubeRole.manifest({
      metadata: { name: roleName, namespace: SYSTEM_NAMESPACE },
      rules: [
        // RBAC cannot limit `create` by name.
        allow(LEASES, ['create']),
        allow(LEASES, ['get', 'update'], [leaseName]),
        ...(spec.namespaceRules ?? []),
      ],
    }),
  );
  addRoleBinding(scope, 'role-binding', { account, roleName });
  // The secure port does not start until it has read the cluster's client CAs.
  addRoleBinding(scope, 'authentication-reader', {
    account,
    roleName: 'extension-apiserver-authentication-reader',
    bindingName: `${account.name}:apiserver-authentication-reader`,
  });
  return { ...access, role };
}
