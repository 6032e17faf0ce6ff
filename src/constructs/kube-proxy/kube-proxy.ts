import { ApiObject, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { copy, nonEmpty } from '../../core/data';
import { invalid, requireMatch } from '../../core/errors';
import { containerArgs, requireFlags } from '../../core/flags';
import { requireLabels, requireObjectName, requireSelector } from '../../core/names';
import { requireHostPath } from '../../core/paths';
import { Version } from '../../core/version';
import { toYaml } from '../../core/yaml';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { checksumAnnotation } from '../../synth/k8s/checksum';
import { k8s } from '../../synth/k8s/k8s';
import { addCriticalObject } from '../../synth/k8s/objects';
import { containerEnv, podField, requireEnv } from '../../synth/k8s/pod-env';
import { quantities } from '../../synth/k8s/quantities';
import { requirePlace, requireProps } from '../../synth/options/check';
import { DEFAULT_PATH, SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { kubernetesImage, requireImage, requireImageMirror } from '../../upstream/images';
import { requireKubernetesVersion } from '../../upstream/minors';
import { HostMount, podMounts, requireMounts } from '../../upstream/mount';
import { kubeconfigFor, kubeProxyConfig } from './config';
import { KubeProxyOptions } from './options';

const NAME = 'kube-proxy';
const ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const HOST_MOUNTS: HostMount[] = [
  { name: 'xtables-lock', hostPath: '/run/xtables.lock', pathType: 'FileOrCreate' },
  { name: 'lib-modules', hostPath: '/lib/modules', readOnly: true },
];

/** Properties of `KubeProxy`. */
export interface KubeProxyProps extends KubeProxyOptions {
  /** The full version of the API servers, such as `1.36.7`. */
  readonly kubernetesVersion: string;
  /** The host and port at which every node reaches the API. */
  readonly controlPlaneEndpoint: string;
  /** The range of pod addresses, or one per family with the primary first. */
  readonly podCidrs: string[];
  /**
   * A registry, with an optional path, that takes the place of the image's registry host.
   *
   * @default - the image's own registry
   */
  readonly imageMirror?: string;
}

/**
 * kube-proxy as a DaemonSet, with its ConfigMap and RBAC. Its names, selector and pod are those
 * of kubeadm's own, so applying it takes that one over in place.
 */
export class KubeProxy extends Construct {
  /** The KubeProxyConfiguration, for patches. In the mode `off`, it is not written. */
  public readonly configuration: ConfigDocument;
  /** The ConfigMap, for patches. There is none in the mode `off`. */
  public readonly configMap?: ApiObject;
  /** The DaemonSet, for patches. There is none in the mode `off`. */
  public readonly daemonSet?: ApiObject;

  constructor(scope: Construct, id: string, props: KubeProxyProps) {
    super(...requirePlace('KubeProxy', scope, id));
    props = requireProps(this, 'KubeProxyProps', props);
    const assembly = assemblyOf(this);
    const cluster = requireKubernetesVersion(this, 'kubernetesVersion', props.kubernetesVersion);
    const version = requireKubernetesVersion(this, 'version', props.version ?? cluster.text);
    assembly.ownsKubeProxy = true;
    assembly.addFacts({ kubernetesVersion: assembly.facts.kubernetesVersion ?? cluster.text });

    const { hostKubeconfig } = props;
    const kubeconfig = requireHostPath(
      this,
      'hostKubeconfig',
      hostKubeconfig ?? `${DEFAULT_PATH.kubeProxyConfig}/kubeconfig.conf`,
    );
    const config = kubeProxyConfig(this, props, version, kubeconfig);
    this.configuration = new LazyDocument(this, () => config);
    if (props.mode === 'off') {
      return;
    }

    this.addAccess();
    const accountKubeconfig = kubeconfigFor(
      this,
      props.controlPlaneEndpoint,
      `${ACCOUNT_FOLDER}/ca.crt`,
      {
        tokenFile: `${ACCOUNT_FOLDER}/token`,
      },
    );
    this.configMap = addCriticalObject(this, 'config', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: {
        name: requireObjectName(this, 'configMapName', props.configMapName ?? 'kube-proxy-config'),
        namespace: SYSTEM_NAMESPACE,
        labels: { app: NAME, ...requireLabels(this, 'labels', props.labels) },
      },
      data: {
        'config.conf': Lazy.any({ produce: () => toYaml(this.configuration.toJson()) }),
        'kubeconfig.conf': hostKubeconfig ? undefined : toYaml(accountKubeconfig),
      },
    });
    this.daemonSet = this.addDaemonSet(props, version, this.configMap);
  }

  private addAccess(): void {
    const account = { name: NAME, namespace: SYSTEM_NAMESPACE };
    addCriticalObject(
      this,
      'service-account',
      k8s.KubeServiceAccount.manifest({ metadata: account }),
    );
    addCriticalObject(
      this,
      'cluster-role-binding',
      k8s.KubeClusterRoleBinding.manifest({
        metadata: { name: 'kubeadm:node-proxier' },
        // The API server keeps this role up to date with what kube-proxy needs.
        roleRef: {
          apiGroup: 'rbac.authorization.k8s.io',
          kind: 'ClusterRole',
          name: 'system:node-proxier',
        },
        subjects: [{ kind: 'ServiceAccount', ...account }],
      }),
    );
  }

  private addDaemonSet(props: KubeProxyProps, version: Version, configMap: ApiObject): ApiObject {
    const selector = requireSelector(this, props.selector ?? { 'k8s-app': NAME });
    const { volumes, volumeMounts } = podMounts([
      ...HOST_MOUNTS,
      ...(props.hostKubeconfig
        ? [{ name: 'kubeconfig', hostPath: props.hostKubeconfig, readOnly: true, pathType: 'File' }]
        : []),
      ...requireMounts(this, 'extraVolumes', props.extraVolumes),
    ]);
    const container: k8s.Container = {
      name: NAME,
      image: this.imageOf(props, version),
      imagePullPolicy: props.imagePullPolicy ?? 'IfNotPresent',
      command: [
        '/usr/local/bin/kube-proxy',
        `--config=${DEFAULT_PATH.kubeProxyConfig}/config.conf`,
        '--hostname-override=$(NODE_NAME)',
        ...containerArgs(requireFlags(this, 'extraArgs', props.extraArgs)),
      ],
      env: containerEnv({
        NODE_NAME: podField('spec.nodeName'),
        ...requireEnv(this, 'env', props.env),
      }),
      resources: nonEmpty({
        requests: quantities(this, 'requests', props.requests),
        limits: quantities(this, 'limits', props.limits),
      }),
      securityContext: { privileged: true },
      volumeMounts: [{ name: NAME, mountPath: DEFAULT_PATH.kubeProxyConfig }, ...volumeMounts],
    };
    const checksum = (props.rollOnConfigChange ?? true) ? checksumAnnotation(configMap) : {};
    const manifest = k8s.KubeDaemonSet.manifest({
      metadata: {
        name: NAME,
        namespace: SYSTEM_NAMESPACE,
        labels: { ...selector, ...props.labels },
      },
      spec: {
        selector: { matchLabels: selector },
        updateStrategy: this.updateStrategyOf(props),
        template: {
          metadata: {
            labels: { ...requireLabels(this, 'podLabels', props.podLabels), ...selector },
            annotations: nonEmpty({ ...props.podAnnotations, ...checksum }),
          },
          spec: {
            hostNetwork: true,
            priorityClassName: 'system-node-critical',
            serviceAccountName: NAME,
            nodeSelector: requireLabels(
              this,
              'nodeSelector',
              props.nodeSelector ?? { 'kubernetes.io/os': 'linux' },
            ),
            tolerations: copy(props.tolerations) ?? [{ operator: 'Exists' }],
            containers: [container],
            volumes: [{ name: NAME, configMap: { name: configMap.name } }, ...volumes],
          },
        },
      },
    });
    return addCriticalObject(this, 'daemon-set', manifest);
  }

  private imageOf(props: KubeProxyProps, version: Version): string {
    const mirror = requireImageMirror(this, props.imageMirror);
    const { image = kubernetesImage(NAME, `v${version.text}`, undefined) } = props;
    return assemblyOf(this).mirrored(requireImage(this, 'image', image), mirror);
  }

  private updateStrategyOf(props: KubeProxyProps): k8s.DaemonSetUpdateStrategy {
    const { updateStrategy: type = 'RollingUpdate', maxUnavailable } = props;
    if (maxUnavailable === undefined) {
      return { type };
    }
    if (type === 'OnDelete') {
      throw invalid(
        this,
        'maxUnavailable',
        maxUnavailable,
        'OnDelete has no rolling update. Remove it.',
      );
    }
    const remedy = 'Use a number of nodes, such as "3", or a share, such as "10%".';
    const text = requireMatch(
      this,
      'maxUnavailable',
      `${maxUnavailable}`,
      /^([1-9]\d*|([1-9]\d?|100)%)$/,
      remedy,
    );
    const amount = text.endsWith('%')
      ? k8s.IntOrString.fromString(text)
      : k8s.IntOrString.fromNumber(Number(text));
    return { type, rollingUpdate: { maxUnavailable: amount } };
  }
}
