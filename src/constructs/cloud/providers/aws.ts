import { requireObjectName } from '../../../core/names';
import { requireProps } from '../../../synth/options/check';
import { entryFrom } from '../../../upstream/minors';
import { generatedConfig, iniSection } from '../config-file';
import { CloudContext, CloudProvider, CloudSpec, SecretEntry, secretKey } from '../provider';
import { USE_PRIVATE_DNS_NAME } from './aws-host-name';

/** Settings of the controller for Amazon Web Services. */
export interface AwsCloudProps {
  /**
   * The `<id>` in the tag `kubernetes.io/cluster/<id>` that marks the cluster's resources.
   *
   * @default - read from the tags of the instance that the controller runs on
   * @orNumber
   */
  readonly clusterId?: string;

  /**
   * An IAM role for the controller to assume.
   *
   * @default - none
   */
  readonly roleArn?: string;

  /**
   * A Secret in kube-system with the keys `access-key-id` and `secret-access-key`.
   *
   * @default - none: the controller uses the instance's role
   */
  readonly secretName?: string;

  /**
   * Whether the VPC routes each node's IPv4 pod range. Leave it off under an overlay.
   *
   * @default false
   */
  readonly routes?: boolean;

  /**
   * The route table to put those routes in.
   *
   * @default - the one with the cluster's tag
   */
  readonly routeTableId?: string;

  /**
   * More settings for the config file's `[Global]` section, such as `ElbSecurityGroup`.
   *
   * @default - none
   */
  readonly config?: Record<string, string>;
}

const NAME = 'aws-cloud-controller-manager';

const TAGS = {
  27: 'v1.27.10',
  28: 'v1.28.11',
  // v1.29.10, v1.30.10 and v1.31.9 move to AWS's second SDK without the fix that followed it, for
  // updating a load balancer's security group (upstream's pull request 1207).
  29: 'v1.29.8',
  30: 'v1.30.9',
  31: 'v1.31.8',
  32: 'v1.32.8',
  33: 'v1.33.4',
  34: 'v1.34.3',
  35: 'v1.35.2',
  36: 'v1.36.1',
  37: 'v1.37.0',
};

const KEY_ID: SecretEntry = {
  key: 'access-key-id',
  valueName: 'awsAccessKeyId',
  purpose: "The id of the cloud controller's AWS access key.",
};
const KEY: SecretEntry = {
  key: 'secret-access-key',
  valueName: 'awsSecretAccessKey',
  purpose: 'The secret of that AWS access key.',
};

/** Amazon Web Services. */
export class AwsCloud extends CloudProvider {
  public readonly name: string = 'aws';
  public readonly description: string = "The Kubernetes project's controller for EC2 and ELB";
  public readonly url: string = 'https://github.com/kubernetes/cloud-provider-aws';
  public readonly requirements: string[] = [
    "Each node outside a pool has a providerId, or is named after its instance's private DNS name or id.",
    'The instances, subnets and one security group have a tag that begins with kubernetes.io/cluster/.',
    "The control planes' instance role, or the access key, has the IAM policy from upstream's prerequisites.",
  ];

  private readonly props: AwsCloudProps;

  constructor(props: AwsCloudProps = {}) {
    super();
    this.props = requireProps('AwsCloud', 'AwsCloudProps', props);
  }

  /** @internal */
  public _describe({ place, version, podCidrs }: CloudContext): CloudSpec {
    const { clusterId, roleArn, routes, routeTableId, config, secretName } = this.props;
    const families = podCidrs.map(({ family }) => family.toLowerCase());
    const settings = {
      KubernetesClusterID: clusterId,
      RoleARN: roleArn,
      RouteTableID: routeTableId,
      // Without this it reports only IPv4 addresses, and rejects a node that has another.
      NodeIPFamilies: families.includes('ipv6') ? families : undefined,
    };
    const text = iniSection(place, 'Global', settings, config);
    return {
      kind: 'DaemonSet',
      name: NAME,
      selector: { 'k8s-app': NAME },
      image: `registry.k8s.io/provider-aws/cloud-controller-manager:${entryFrom(TAGS, version.minor)}`,
      routes,
      config: text === '' ? undefined : generatedConfig(NAME, 'cloud.conf', text),
      ...(secretName !== undefined && {
        secret: {
          name: requireObjectName(place, 'cloud.secretName', secretName),
          entries: [KEY_ID, KEY],
        },
        env: {
          AWS_ACCESS_KEY_ID: secretKey(secretName, KEY_ID.key),
          AWS_SECRET_ACCESS_KEY: secretKey(secretName, KEY.key),
        },
      }),
      namePoolMachine: USE_PRIVATE_DNS_NAME,
      userDataLimit: 16 * 1024,
    };
  }
}
