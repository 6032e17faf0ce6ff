import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { k8s } from './k8s';
import { addCriticalObject } from './objects';

export interface Account {
  readonly name: string;
  readonly namespace: string;
}

export interface ClusterAccess {
  readonly account: Account;
  readonly roleName: string;
  /** By default the role's name. */
  readonly bindingName?: string;
  readonly rules: k8s.PolicyRule[];
}

const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** `resource` is written as kubectl takes it: `nodes/status`, `leases.coordination.k8s.io`. */
export function allow(resource: string, verbs: string[], resourceNames?: string[]): k8s.PolicyRule {
  const [name, ...group] = resource.split('.');
  return { apiGroups: [group.join('.')], resources: [name], resourceNames, verbs };
}

/** Adds a ServiceAccount with a ClusterRole of its own. */
export function addClusterAccess(
  scope: Construct,
  { account, roleName, bindingName, rules }: ClusterAccess,
): { serviceAccount: ApiObject; clusterRole: ApiObject } {
  const serviceAccount = addCriticalObject(
    scope,
    'service-account',
    k8s.KubeServiceAccount.manifest({ metadata: account }),
  );
  const clusterRole = addCriticalObject(
    scope,
    'cluster-role',
    k8s.KubeClusterRole.manifest({ metadata: { name: roleName }, rules }),
  );
  addCriticalObject(
    scope,
    'cluster-role-binding',
    k8s.KubeClusterRoleBinding.manifest({
      metadata: { name: bindingName ?? roleName },
      ...binding(account, 'ClusterRole', roleName),
    }),
  );
  return { serviceAccount, clusterRole };
}

/** Gives an account a Role of its own namespace. */
export function addRoleBinding(
  scope: Construct,
  id: string,
  { account, roleName, bindingName }: Omit<ClusterAccess, 'rules'>,
): void {
  addCriticalObject(
    scope,
    id,
    k8s.KubeRoleBinding.manifest({
      metadata: { name: bindingName ?? roleName, namespace: account.namespace },
      ...binding(account, 'Role', roleName),
    }),
  );
}

function binding(account: Account, kind: string, name: string): k8s.KubeRoleBindingProps {
  return {
    roleRef: { apiGroup: RBAC_GROUP, kind, name },
    subjects: [{ kind: 'ServiceAccount', ...account }],
  };
}
