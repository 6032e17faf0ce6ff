import { ErrorContext, requireMatch } from '../../../core/errors';
import { requireObjectName } from '../../../core/names';
import { allow } from '../../../synth/k8s/rbac';
import { requireProps } from '../../../synth/options/check';
import { entryFrom } from '../../../upstream/minors';
import { generatedConfig, hostConfig, requireAlone, secretConfig } from '../config-file';
import { CloudContext, CloudProvider, CloudSpec, SecretEntry } from '../provider';

/** Settings of the controller for Azure. Its `azure.json` comes from one of three places. */
export interface AzureCloudProps {
  /**
   * The Secret in kube-system whose key `cloud-config` holds `azure.json`.
   *
   * @default "azure-cloud-provider"
   */
  readonly secretName?: string;

  /**
   * Writes an `azure.json` that signs in as the machines' managed identity, and so needs no Secret.
   *
   * @default - the Secret is used
   */
  readonly managedIdentity?: AzureManagedIdentity;

  /**
   * Reads the file from each control plane, as upstream's chart does `/etc/kubernetes/azure.json`.
   *
   * @default - the Secret is used
   */
  readonly hostConfigPath?: string;

  /**
   * Whether a route table routes each node's pod range. Leave it off under an overlay.
   *
   * @default false
   */
  readonly routes?: boolean;

  /**
   * The whole image reference of the node manager.
   *
   * @default - Azure's image, pinned for the minor
   */
  readonly nodeManagerImage?: string;
}

/** Where the cluster lives in Azure, for a controller that signs in as a managed identity. */
export interface AzureManagedIdentity {
  /** The id of the Entra tenant. */
  readonly tenantId: string;
  /** The id of the subscription. */
  readonly subscriptionId: string;
  /** The resource group of the machines. */
  readonly resourceGroup: string;
  /** The region, such as `westeurope`. */
  readonly location: string;
  /** The virtual network of the machines. */
  readonly vnetName: string;
  /** Their subnet. */
  readonly subnetName: string;
  /** The network security group that the controller opens load balancer ports in. */
  readonly securityGroupName: string;

  /**
   * The client id of a user-assigned identity.
   *
   * @default - the system-assigned identity
   */
  readonly clientId?: string;

  /**
   * The route table, which `routes` needs.
   *
   * @default - none
   */
  readonly routeTableName?: string;

  /**
   * More top-level settings of `azure.json`, such as `vmType`. Keep secrets out of them.
   *
   * @default - the public cloud, standard load balancers, and instance metadata
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- any JSON value
  readonly config?: Record<string, any>;
}

const NAME = 'cloud-controller-manager';

const TAGS = {
  27: 'v1.27.21',
  28: 'v1.28.14',
  29: 'v1.29.15',
  30: 'v1.30.15',
  31: 'v1.31.12',
  32: 'v1.32.17',
  33: 'v1.33.12',
  34: 'v1.34.10',
  35: 'v1.35.9',
  36: 'v1.36.7',
  37: 'v1.37.0',
};
const REPOSITORIES = {
  27: 'mcr.microsoft.com/oss/kubernetes',
  32: 'mcr.microsoft.com/oss/v2/kubernetes',
};

const CONFIG: SecretEntry = {
  key: 'cloud-config',
  valueName: 'azureCloudConfig',
  purpose: "The whole of the cloud controller's azure.json.",
};

/** Microsoft Azure, with the node manager that initializes its nodes. */
export class AzureCloud extends CloudProvider {
  public readonly name: string = 'azure';
  public readonly description: string =
    "The Kubernetes project's controller and node manager for Azure";
  public readonly url: string = 'https://github.com/kubernetes-sigs/cloud-provider-azure';
  public readonly requirements: string[] = [
    'Each node has the name of its virtual machine.',
    "The controller's identity may manage the machines' resource group and their network.",
  ];

  private readonly props: AzureCloudProps;

  constructor(props: AzureCloudProps = {}) {
    super();
    this.props = requireProps('AzureCloud', 'AzureCloudProps', props);
  }

  /** @internal */
  public _describe({ place, version }: CloudContext): CloudSpec {
    const imageOf = (program: string): string =>
      `${entryFrom(REPOSITORIES, version.minor)}/azure-${program}:${entryFrom(TAGS, version.minor)}`;
    return {
      kind: 'Deployment',
      name: NAME,
      selector: { component: NAME, tier: 'control-plane' },
      clusterRules: [allow('endpointslices.discovery.k8s.io', ['list', 'watch'])],
      namespaceRules: [
        allow('leases.coordination.k8s.io', ['get', 'update'], ['aks-managed-resource-locker']),
      ],
      image: imageOf(NAME),
      nodeManagerImage: this.props.nodeManagerImage ?? imageOf('cloud-node-manager'),
      command: [NAME],
      routes: this.props.routes,
      flags: {
        // The node manager initializes nodes, and kube-controller-manager hands out pod ranges.
        controllers: '*,-cloud-node,-node-ipam',
        // This build has no webhook server, and refuses the flag.
        'webhook-secure-port': undefined,
      },
      ...this.configSource(place),
      userDataLimit: 65535,
    };
  }

  private configSource(place: ErrorContext): Pick<CloudSpec, 'config' | 'secret'> {
    const { secretName, managedIdentity, hostConfigPath, routes } = this.props;
    if (hostConfigPath !== undefined) {
      requireAlone(place, 'hostConfigPath', { secretName, managedIdentity });
      return { config: hostConfig(place, hostConfigPath) };
    }
    if (managedIdentity !== undefined) {
      requireAlone(place, 'managedIdentity', { secretName });
      const text = azureJson(place, managedIdentity, routes);
      return { config: generatedConfig('azure-cloud-provider', 'azure.json', text) };
    }
    const name = requireObjectName(place, 'cloud.secretName', secretName ?? 'azure-cloud-provider');
    return { config: secretConfig(name, CONFIG.key), secret: { name, entries: [CONFIG] } };
  }
}

function azureJson(place: ErrorContext, identity: AzureManagedIdentity, routes?: boolean): string {
  const required = (name: keyof AzureManagedIdentity): string =>
    requireMatch(
      place,
      `cloud.managedIdentity.${name}`,
      `${identity[name] ?? ''}`,
      /\S/,
      'Give it as Azure shows it.',
    );
  const settings = {
    cloud: 'AzurePublicCloud',
    tenantId: required('tenantId'),
    subscriptionId: required('subscriptionId'),
    resourceGroup: required('resourceGroup'),
    location: required('location'),
    vnetName: required('vnetName'),
    subnetName: required('subnetName'),
    securityGroupName: required('securityGroupName'),
    routeTableName: routes ? required('routeTableName') : identity.routeTableName,
    loadBalancerSku: 'standard',
    useInstanceMetadata: true,
    useManagedIdentityExtension: true,
    userAssignedIdentityID: identity.clientId,
    ...identity.config,
  };
  return `${JSON.stringify(settings, undefined, 2)}\n`;
}
