import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Endpoint } from '../../core/address';
import { k8s } from '../../synth/k8s/k8s';
import { addCriticalObject } from '../../synth/k8s/objects';
import { apiServerEnv, containerEnv, podField } from '../../synth/k8s/pod-env';
import { quantities } from '../../synth/k8s/quantities';
import { addClusterAccess, allow } from '../../synth/k8s/rbac';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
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
