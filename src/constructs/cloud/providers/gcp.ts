import { ErrorContext } from '../../../core/errors';
import { requireObjectName } from '../../../core/names';
import { allow } from '../../../synth/k8s/rbac';
import { requireProps } from '../../../synth/options/check';
import { entryFrom } from '../../../upstream/minors';
import { generatedConfig, hostConfig, iniSection, requireAlone, secretMount } from '../config-file';
import { CloudContext, CloudProvider, CloudSpec, ConfigFile, SecretEntry } from '../provider';

/** Settings of the controller for Google Cloud. */
export interface GcpCloudProps {
  /**
   * The project of the instances.
   *
   * @default - from instance metadata
   * @orNumber
   */
  readonly projectId?: string;

  /**
   * The name of the VPC network.
   *
   * @default - from instance metadata
   */
  readonly networkName?: string;

  /**
   * The subnetwork for internal load balancers.
   *
   * @default - none
   */
  readonly subnetworkName?: string;

  /**
   * The network tags that the load balancers' firewall rules apply to.
   *
   * @default - for each instance, its longest tag that its name begins with
   */
  readonly nodeTags?: string[];

  /**
   * More settings for the config file's `[global]` section, such as `network-project-id`.
   *
   * @default - `multizone` is on, so that nodes may be in any zone of the region
   */
  readonly config?: Record<string, string>;

  /**
   * Reads the config file from each control plane instead, as upstream's manifest does
   * `/etc/kubernetes/cloud.config`.
   *
   * @default - the library writes the file
   */
  readonly hostConfigPath?: string;

  /**
   * A Secret in kube-system whose key `key.json` holds a service account key.
   *
   * @default - none: the controller uses the instance's service account
   */
  readonly secretName?: string;

  /**
   * Whether the VPC routes each node's IPv4 pod range. An overlay needs it only before 1.32,
   * where a new node can otherwise stay NetworkUnavailable.
   *
   * @default false
   */
  readonly routes?: boolean;
}

const NAME = 'cloud-controller-manager';
const KEY_FOLDER = '/etc/cloud-credentials';

/** There is no v31. One minor behind is within Kubernetes' skew policy. */
const TAGS = {
  27: 'v27.1.6',
  28: 'v28.2.1',
  29: 'v29.0.0',
  30: 'v30.0.0',
  // v32.2.5's entry point is go-runner, which refuses the controller's flags.
  32: 'v32.2.4',
  33: 'v33.4.0',
  34: 'v34.2.0',
  35: 'v35.0.2',
  36: 'v36.0.7',
  37: 'v37.0.1',
};
/** The older images have no entry point of their own, and v32 keeps the program elsewhere. */
const COMMANDS = { 27: [`/${NAME}`], 32: undefined };

const KEY: SecretEntry = {
  key: 'key.json',
  valueName: 'gcpServiceAccountKey',
  purpose: "The JSON key of the cloud controller's Google service account.",
};

/** Google Compute Engine. */
export class GcpCloud extends CloudProvider {
  public readonly name: string = 'gce';
  public readonly description: string = "The Kubernetes project's controller for Google Cloud";
  public readonly url: string = 'https://github.com/kubernetes/cloud-provider-gcp';
  public readonly requirements: string[] = [
    'Each node has the name of its instance.',
    "The controller's service account may read instances and manage load balancers and firewall rules.",
  ];

  private readonly props: GcpCloudProps;

  constructor(props: GcpCloudProps = {}) {
    super();
    this.props = requireProps('GcpCloud', 'GcpCloudProps', props);
  }

  /** @internal */
  public _describe({ place, version }: CloudContext): CloudSpec {
    const { secretName, routes } = this.props;
    return {
      kind: 'DaemonSet',
      name: NAME,
      selector: { component: NAME },
      // It keeps the cluster's id in the ConfigMap ingress-uid, and watches the whole namespace.
      namespaceRules: [allow('configmaps', ['create', 'list', 'watch'])],
      image: `registry.k8s.io/cloud-provider-gcp/${NAME}:${entryFrom(TAGS, version.minor)}`,
      command: entryFrom(COMMANDS, version.minor),
      routes,
      // kube-controller-manager hands out pod ranges. Left on, this one stops the whole program.
      flags: { controllers: '*,-nodeipam' },
      config: this.configFile(place),
      ...(secretName !== undefined && {
        secret: { name: requireObjectName(place, 'cloud.secretName', secretName), entries: [KEY] },
        mounts: [secretMount(secretName, KEY_FOLDER)],
        env: { GOOGLE_APPLICATION_CREDENTIALS: `${KEY_FOLDER}/${KEY.key}` },
      }),
      userDataLimit: 256 * 1024,
    };
  }

  private configFile(place: ErrorContext): ConfigFile {
    const { projectId, networkName, subnetworkName, nodeTags, config, hostConfigPath } = this.props;
    if (hostConfigPath !== undefined) {
      requireAlone(place, 'hostConfigPath', {
        projectId,
        networkName,
        subnetworkName,
        nodeTags,
        config,
      });
      return hostConfig(place, hostConfigPath);
    }
    const settings = {
      'project-id': projectId,
      'network-name': networkName,
      'subnetwork-name': subnetworkName,
      'node-tags': nodeTags,
      multizone: 'true',
      // Otherwise it takes the instance's token, and never looks at the key.
      'token-url': this.props.secretName === undefined ? undefined : 'nil',
    };
    const text = iniSection(place, 'global', settings, config);
    return generatedConfig('gcp-cloud-provider', 'cloud.config', text);
  }
}
