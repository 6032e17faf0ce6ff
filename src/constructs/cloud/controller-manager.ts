import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { Cidr, Ip, parseIp, requireCidrs } from '../../core/address';
import { errorAt, invalid, requireInteger } from '../../core/errors';
import { requireFlags } from '../../core/flags';
import { markdownText } from '../../core/markdown';
import { requireSelector, requireShortName } from '../../core/names';
import { assemblyOf } from '../../synth/assemblies';
import { ClusterAssembly } from '../../synth/assembly';
import { checksumAnnotation } from '../../synth/k8s/checksum';
import { k8s } from '../../synth/k8s/k8s';
import { addCriticalObject } from '../../synth/k8s/objects';
import { requireArgument, requirePlace, requireProps } from '../../synth/options/check';
import { requireEndpoint } from '../../upstream/api-endpoint';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { requireImage, requireImageMirror } from '../../upstream/images';
import { requireKubernetesVersion } from '../../upstream/minors';
import { addControllerAccess } from './access';
import { addBootstrapSecret, askForSecret } from './credentials';
import { addNodeManager } from './node-manager';
import { CloudControllerManagerProps } from './options';
import { controllerPod, PodInput, securePortOf, UNINITIALIZED } from './pod';
import { CloudSpec } from './provider';

/** A cloud's controller, with its account and rights. It starts before DNS and the CNI. */
export class CloudControllerManager extends Construct {
  /**
   * Lets a workload start on nodes that the controller has not initialized yet. A CNI of your own
   * needs this, unless it tolerates every taint.
   *
   * @param workload A DaemonSet or Deployment, such as one from `Include` or `Helm`.
   */
  public static tolerateUninitialized(workload: ApiObject): void {
    requireArgument('tolerateUninitialized', 'workload', 'ApiObject', workload);
    const pod = workload.toJson().spec?.template?.spec;
    if (!pod) {
      throw errorAt(workload, `a ${workload.kind} has no pods. Pass a DaemonSet or a Deployment.`);
    }
    const path = '/spec/template/spec/tolerations';
    workload.addJsonPatch(
      pod.tolerations
        ? JsonPatch.add(`${path}/-`, UNINITIALIZED)
        : JsonPatch.add(path, [UNINITIALIZED]),
    );
  }

  /** The controller's Deployment or DaemonSet. */
  public readonly workload: ApiObject;
  /** The account that the controller runs as. */
  public readonly serviceAccount: ApiObject;
  /** What the controller may do everywhere. */
  public readonly clusterRole: ApiObject;
  /** What else the controller may do in kube-system. */
  public readonly role: ApiObject;
  /** The controller's config file, for a cloud that has one without secrets. */
  public readonly configMap?: ApiObject;
  /** Azure's DaemonSet that initializes nodes. */
  public readonly nodeManager?: ApiObject;

  constructor(scope: Construct, id: string, props: CloudControllerManagerProps) {
    super(...requirePlace('CloudControllerManager', scope, id));
    props = requireProps(this, 'CloudControllerManagerProps', props);
    const { cloud, controlPlaneEndpoint } = props;
    if (!cloud) {
      throw invalid(this, 'cloud', cloud, 'Use a cloud provider, such as new HetznerCloud().');
    }
    const assembly = assemblyOf(this);
    const clusterVersion = requireKubernetesVersion(
      this,
      'kubernetesVersion',
      props.kubernetesVersion,
    );
    const version = requireKubernetesVersion(this, 'version', props.version ?? clusterVersion.text);
    const mirror = requireImageMirror(this, props.imageMirror);
    const podCidrs = props.podCidrs ? requireCidrs(this, 'podCidrs', props.podCidrs) : [];
    const endpoint =
      controlPlaneEndpoint === undefined
        ? undefined
        : requireEndpoint(this, 'controlPlaneEndpoint', controlPlaneEndpoint);

    // A Cluster has its nodes by now, and its Secret's keys must not change afterwards.
    const known = assembly.ownsManifests ? nodeAddressesOf(assembly) : undefined;
    const nodeAddresses = (): Ip[] => known ?? nodeAddressesOf(assembly);
    const spec = cloud._describe({ place: this, version, podCidrs, nodeAddresses });
    const image = assembly.mirrored(requireImage(this, 'image', props.image ?? spec.image), mirror);
    const flags = this.flags(props, spec, podCidrs);

    const access = addControllerAccess(this, spec, {
      leaseName: flags['leader-elect-resource-name'] ?? 'cloud-controller-manager',
      exposeMetrics: props.exposeMetrics,
    });
    this.serviceAccount = access.serviceAccount;
    this.clusterRole = access.clusterRole;
    this.role = access.role;
    if (spec.config?.configMap) {
      const { name, data } = spec.config.configMap;
      const metadata = { name, namespace: SYSTEM_NAMESPACE };
      const manifest = k8s.KubeConfigMap.manifest({ metadata, data });
      this.configMap = addCriticalObject(this, 'config', manifest);
    }
    const pod = controllerPod(this, { spec, options: props, image, flags, endpoint });
    this.workload = this.addWorkload(props, spec, pod);
    if (spec.nodeManagerImage) {
      this.nodeManager = addNodeManager(new Construct(this, 'node-manager'), {
        image: assembly.mirrored(
          requireImage(this, 'cloud.nodeManagerImage', spec.nodeManagerImage),
          mirror,
        ),
        waitForRoutes: spec.routes,
        endpoint,
      });
    }
    const { namePoolMachine } = spec;
    if (namePoolMachine && assembly.ownsManifests) {
      assembly.onEveryHost((host) => host.role === 'pool' && host.addStep(namePoolMachine));
    }
    recordCloud(assembly, props, spec, securePortOf(this, flags));
  }

  private flags(
    props: CloudControllerManagerProps,
    spec: CloudSpec,
    podCidrs: Cidr[],
  ): PodInput['flags'] {
    if (spec.routes && podCidrs.length === 0) {
      const remedy = 'The cloud cannot route pods without it. Give the ranges or turn routes off.';
      throw invalid(this, 'podCidrs', undefined, remedy);
    }
    return {
      'cloud-provider': props.cloud.name,
      'cloud-config': spec.config?.path,
      'cluster-name': props.clusterName,
      'leader-elect': 'true',
      'bind-address': props.exposeMetrics ? undefined : '127.0.0.1',
      'webhook-secure-port': spec.unknownBuild ? undefined : '0',
      // On by default, which would add routes under an overlay network.
      'configure-cloud-routes': String(spec.routes ?? false),
      'allocate-node-cidrs': spec.routes ? 'true' : undefined,
      'cluster-cidr': spec.routes ? podCidrs.map(({ text }) => text).join(',') : undefined,
      ...spec.flags,
      ...requireFlags(this, 'extraArgs', props.extraArgs),
    };
  }

  private addWorkload(
    props: CloudControllerManagerProps,
    { kind, ...spec }: CloudSpec,
    pod: k8s.PodSpec,
  ): ApiObject {
    const name = requireShortName(this, 'workloadName', props.workloadName ?? spec.name);
    const labels = requireSelector(this, props.selector ?? spec.selector);
    const metadata = { name, namespace: SYSTEM_NAMESPACE, labels };
    const selector = { matchLabels: labels };
    const annotations = this.configMap && checksumAnnotation(this.configMap);
    const template = { metadata: { labels, annotations }, spec: pod };

    if (kind === 'DaemonSet') {
      if (props.replicas !== undefined) {
        const remedy = `${props.cloud.name}'s controller is a DaemonSet. Use nodeSelector instead.`;
        throw invalid(this, 'replicas', props.replicas, remedy);
      }
      const manifest = k8s.KubeDaemonSet.manifest({ metadata, spec: { selector, template } });
      return addCriticalObject(this, 'workload', manifest);
    }
    const controlPlanes = requireInteger(
      this,
      'controlPlaneCount',
      props.controlPlaneCount ?? 1,
      1,
    );
    const replicas = props.replicas ?? Math.min(2, controlPlanes);
    const manifest = k8s.KubeDeployment.manifest({
      metadata,
      spec: {
        replicas: requireInteger(this, 'replicas', replicas, 0),
        selector,
        // A surge pod could wait for ever for the host ports of the pod that it replaces.
        strategy: {
          type: 'RollingUpdate',
          rollingUpdate: {
            maxSurge: k8s.IntOrString.fromNumber(0),
            maxUnavailable: k8s.IntOrString.fromNumber(1),
          },
        },
        template,
      },
    });
    return addCriticalObject(this, 'workload', manifest);
  }
}

function nodeAddressesOf(assembly: ClusterAssembly): Ip[] {
  return [...assembly.hosts.values()]
    .filter((host) => host.isNode)
    .flatMap((host) => host.addresses.flatMap((address) => parseIp(address) ?? []));
}

/** Notes what `cluster.json`, the secrets file and the cluster's README need. */
function recordCloud(
  assembly: ClusterAssembly,
  { cloud, bootstrapSecret, exposeMetrics }: CloudControllerManagerProps,
  spec: CloudSpec,
  securePort: number,
): void {
  assembly.addFacts({
    cloud: { name: cloud.name, ...spec.network },
    userDataLimit: assembly.facts.userDataLimit ?? spec.userDataLimit,
  });
  if (cloud.requirements.length > 0) {
    const text = `Check what the cloud controller needs. ${cloud.requirements.join(' ')}`;
    assembly.instructions.push({ stage: 'before-boot', text: markdownText(text) });
  }
  if (spec.secret) {
    const canBootstrap = assembly.ownsManifests && !assembly.facts.initialized;
    const provide = canBootstrap && bootstrapSecret !== false ? addBootstrapSecret : askForSecret;
    provide(assembly, spec.secret);
  }
  if (exposeMetrics && securePort !== 0) {
    assembly.ports.push({
      port: `${securePort}/tcp`,
      on: 'control planes',
      from: 'monitoring',
      purpose: 'cloud-controller-manager metrics',
    });
  }
}
