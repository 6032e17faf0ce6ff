import { Endpoint } from '../../core/address';
import { nonEmpty } from '../../core/data';
import { ErrorContext, requireInteger } from '../../core/errors';
import { containerArgs } from '../../core/flags';
import { requireLabels } from '../../core/names';
import { k8s } from '../../synth/k8s/k8s';
import { apiServerEnv, containerEnv, requireEnv } from '../../synth/k8s/pod-env';
import { quantities } from '../../synth/k8s/quantities';
import { PORT, TAINT_KEY } from '../../upstream/defaults';
import { accountOf } from './access';
import { CloudControllerManagerOptions } from './options';
import { CloudSpec, Mount } from './provider';

export const UNINITIALIZED: k8s.Toleration = {
  key: TAINT_KEY.uninitialized,
  operator: 'Exists',
  effect: 'NoSchedule',
};

/** Named one by one: tolerating everything would let a pod be scheduled on a dead node. */
const TOLERATIONS: k8s.Toleration[] = [
  UNINITIALIZED,
  ...[
    TAINT_KEY.controlPlane,
    TAINT_KEY.notReady,
    TAINT_KEY.networkUnavailable,
    'node.cilium.io/agent-not-ready',
    'CriticalAddonsOnly',
  ].map((key) => ({ key, operator: 'Exists' })),
];

export const NO_PRIVILEGES: k8s.SecurityContext = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  readOnlyRootFilesystem: true,
};

const NON_ROOT = { runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532 };

export interface PodInput {
  readonly spec: CloudSpec;
  readonly options: CloudControllerManagerOptions;
  readonly image: string;
  readonly flags: Record<string, string | undefined>;
  readonly endpoint?: Endpoint;
}

/** A pod that needs no CNI, no cluster DNS and no initialized node, since those wait for it. */
export function controllerPod(place: ErrorContext, input: PodInput): k8s.PodSpec {
  const { spec, options } = input;
  const { tolerations = TOLERATIONS, extraTolerations = [] } = options;
  return {
    serviceAccountName: accountOf(spec).name,
    priorityClassName: 'system-cluster-critical',
    hostNetwork: true,
    dnsPolicy: 'Default',
    nodeSelector: nonEmpty(
      requireLabels(
        place,
        'nodeSelector',
        options.nodeSelector ?? { [TAINT_KEY.controlPlane]: '' },
      ),
    ),
    tolerations: [...tolerations, ...extraTolerations],
    securityContext: {
      // A config file on the host holds credentials, so only root can be expected to read it.
      ...(spec.config?.mount.volume.hostPath || spec.unknownBuild ? {} : NON_ROOT),
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [container(place, input)],
    volumes: nonEmpty(mountsOf(spec).map(({ volume }) => volume)),
  };
}

function container(place: ErrorContext, input: PodInput): k8s.Container {
  const { spec, options, image, flags, endpoint } = input;
  const port = securePortOf(place, flags);
  const securePorts = port === 0 ? [] : [{ name: 'https', containerPort: port }];
  const env = { ...apiServerEnv(endpoint), ...spec.env, ...requireEnv(place, 'env', options.env) };
  return {
    name: options.workloadName ?? spec.name,
    image,
    imagePullPolicy: options.imagePullPolicy,
    command: spec.command,
    args: containerArgs(flags),
    env: nonEmpty(containerEnv(env)),
    // On the host's network these are host ports, so the scheduler keeps two such pods apart.
    ports: nonEmpty([...securePorts, ...(spec.ports ?? [])]),
    livenessProbe: port === 0 || spec.unknownBuild ? undefined : probe(flags['bind-address'], port),
    resources: {
      requests: quantities(place, 'requests', options.requests ?? { cpu: '100m', memory: '50Mi' }),
      limits: quantities(place, 'limits', options.limits),
    },
    securityContext: {
      ...NO_PRIVILEGES,
      readOnlyRootFilesystem: spec.unknownBuild ? undefined : true,
    },
    volumeMounts: nonEmpty(
      mountsOf(spec).map(({ path, volume }) => ({
        name: volume.name,
        mountPath: path,
        readOnly: true,
      })),
    ),
  };
}

function mountsOf({ config, mounts = [] }: CloudSpec): Mount[] {
  return config ? [config.mount, ...mounts] : mounts;
}

export function securePortOf(place: ErrorContext, flags: PodInput['flags']): number {
  const port = Number(flags['secure-port'] ?? PORT.cloudControllerManager);
  return requireInteger(place, 'extraArgs.secure-port', port, 0, 65535);
}

function probe(bindAddress: string | undefined, port: number): k8s.Probe {
  // An uninitialized node may have no address yet, so the probe cannot use the pod's.
  const everywhere = bindAddress === undefined || ['0.0.0.0', '::'].includes(bindAddress);
  return {
    httpGet: {
      scheme: 'HTTPS',
      host: everywhere ? '127.0.0.1' : bindAddress,
      port: k8s.IntOrString.fromNumber(port),
      path: '/healthz',
    },
    initialDelaySeconds: 30,
    timeoutSeconds: 15,
    failureThreshold: 8,
  };
}
