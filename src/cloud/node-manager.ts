import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Endpoint } from '../core/address';
import { k8s } from '../output/k8s';
import { addCriticalObject, SYSTEM_NAMESPACE } from '../output/objects';
import { apiServerEnv, containerEnv, podField } from '../output/pod-env';
import { quantities } from '../output/quantities';
import { addClusterAccess, allow } from '../output/rbac';
import { NO_PRIVILEGES } from './pod';

const NAME = 'cloud-node-manager';

interface NodeManagerInput {
  readonly image: string;
  /** Keeps pods off a node until the cloud routes its range. */
  readonly waitForRoutes?: boolean;
  readonly endpoint?: Endpoint;
}

/** Azure's DaemonSet, in which each node initializes itself from its instance metadata. */
export function addNodeManager(
  scope: Construct,
  { image, waitForRoutes, endpoint }: NodeManagerInput,
): ApiObject {
  const account = { name: NAME, namespace: SYSTEM_NAMESPACE };
  const labels = { 'k8s-app': NAME };
  addClusterAccess(scope, {
    account,
    roleName: NAME,
    rules: [
      allow('nodes', ['get', 'list', 'watch', 'patch', 'update']),
      allow('nodes/status', ['patch']),
    ],
  });
  const pod: k8s.PodSpec = {
    serviceAccountName: NAME,
    priorityClassName: 'system-node-critical',
    hostNetwork: true,
    dnsPolicy: 'Default',
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: [{ operator: 'Exists' }],
    securityContext: { seccompProfile: { type: 'RuntimeDefault' } },
    containers: [
      {
        name: NAME,
        image,
        command: [NAME],
        args: ['--node-name=$(NODE_NAME)', ...(waitForRoutes ? ['--wait-routes=true'] : [])],
        env: containerEnv({ NODE_NAME: podField('spec.nodeName'), ...apiServerEnv(endpoint) }),
        resources: { requests: quantities(scope, 'requests', { cpu: '50m', memory: '50Mi' }) },
        securityContext: NO_PRIVILEGES,
      },
    ],
  };
  return addCriticalObject(
    scope,
    'daemon-set',
    k8s.KubeDaemonSet.manifest({
      metadata: { ...account, labels },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    }),
  );
}
