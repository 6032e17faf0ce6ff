import { requireObjectName } from '../../../core/names';
import { allow } from '../../../synth/k8s/rbac';
import { requireProps } from '../../../synth/options/check';
import { entryFrom } from '../../../upstream/minors';
import { CloudContext, CloudProvider, CloudSpec, SecretEntry } from '../provider';

/** Settings of the controller for OpenStack. The rest are in `cloud.conf`, with the credentials. */
export interface OpenStackCloudProps {
  /**
   * The Secret in kube-system whose key `cloud.conf` holds the config file.
   *
   * @default "cloud-config"
   */
  readonly secretName?: string;

  /**
   * Adds the key `ca.crt` to the Secret, for `ca-file=/etc/config/ca.crt` in `cloud.conf`.
   *
   * @default false - the image's public authorities are trusted
   */
  readonly privateCa?: boolean;

  /**
   * Puts the region in each node's provider id. Do not change it once nodes exist.
   *
   * @default false
   */
  readonly regionalProviderIds?: boolean;

  /**
   * Whether the router in `cloud.conf` routes each node's pod range. Leave it off under an overlay.
   *
   * @default false
   */
  readonly routes?: boolean;
}

const NAME = 'openstack-cloud-controller-manager';
const CONFIG_FOLDER = '/etc/config';

const TAGS = {
  27: 'v1.27.3',
  28: 'v1.28.3',
  29: 'v1.29.1',
  30: 'v1.30.3',
  31: 'v1.31.4',
  32: 'v1.32.1',
  33: 'v1.33.1',
  34: 'v1.34.1',
  35: 'v1.35.0',
  36: 'v1.36.0',
  37: 'v1.37.1',
};

const CONFIG: SecretEntry = {
  key: 'cloud.conf',
  valueName: 'openStackCloudConfig',
  purpose: "The whole of the cloud controller's cloud.conf, with its application credential.",
};
const CA: SecretEntry = {
  key: 'ca.crt',
  valueName: 'openStackCa',
  purpose: "The PEM certificate of the authority that signed OpenStack's endpoints.",
};

/** An OpenStack cloud. */
export class OpenStackCloud extends CloudProvider {
  public readonly name: string = 'openstack';
  public readonly description: string = "The Kubernetes project's controller for Nova and Octavia";
  public readonly url: string = 'https://github.com/kubernetes/cloud-provider-openstack';
  public readonly requirements: string[] = [
    'Each node has the name of its server, and no other server in the project has that name.',
    'Services of type LoadBalancer need Octavia.',
  ];

  private readonly props: OpenStackCloudProps;

  constructor(props: OpenStackCloudProps = {}) {
    super();
    this.props = requireProps('OpenStackCloud', 'OpenStackCloudProps', props);
  }

  /** @internal */
  public _describe({ place, version }: CloudContext): CloudSpec {
    const { secretName = 'cloud-config', privateCa, regionalProviderIds, routes } = this.props;
    return {
      kind: 'DaemonSet',
      name: NAME,
      selector: { 'k8s-app': NAME },
      // It notes each load balancer's id in an annotation of the Service.
      clusterRules: [allow('services', ['patch'])],
      image: `registry.k8s.io/provider-os/${NAME}:${entryFrom(TAGS, version.minor)}`,
      command: [`/bin/${NAME}`],
      routes,
      env: { OS_CCM_REGIONAL: regionalProviderIds ? 'true' : undefined },
      config: {
        path: `${CONFIG_FOLDER}/${CONFIG.key}`,
        mount: {
          path: CONFIG_FOLDER,
          volume: { name: 'cloud-config-volume', secret: { secretName } },
        },
      },
      secret: {
        name: requireObjectName(place, 'cloud.secretName', secretName),
        entries: privateCa ? [CONFIG, CA] : [CONFIG],
      },
      // Nova takes 65535 bytes after base64.
      userDataLimit: 49149,
    };
  }
}
