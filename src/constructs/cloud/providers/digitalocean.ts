import { requireObjectName } from '../../../core/names';
import { allow } from '../../../synth/k8s/rbac';
import { requireProps } from '../../../synth/options/check';
import { entryFrom } from '../../../upstream/minors';
import { CloudContext, CloudProvider, CloudSpec, SecretEntry, secretKey } from '../provider';

/** Settings of DigitalOcean's controller. */
export interface DigitalOceanCloudProps {
  /**
   * The Secret in kube-system with the key `access-token`.
   *
   * @default "digitalocean"
   */
  readonly secretName?: string;

  /**
   * The region for load balancers, such as `fra1`.
   *
   * @default - from droplet metadata
   */
  readonly region?: string;

  /**
   * The id of the VPC that load balancers go in.
   *
   * @default - the region's default VPC
   */
  readonly vpcId?: string;

  /**
   * An id that the controller tags the cluster's load balancers with.
   *
   * @default - no tag
   * @orNumber
   */
  readonly clusterId?: string;
}

const NAME = 'digitalocean-cloud-controller-manager';

/** DigitalOcean publishes no matrix. Each is a release that was built on that minor's libraries. */
const TAGS = {
  27: 'v0.1.44',
  28: 'v0.1.45',
  29: 'v0.1.49',
  30: 'v0.1.55',
  31: 'v0.1.57',
  32: 'v0.1.59',
  33: 'v0.1.63',
  34: 'v0.1.64',
  35: 'v0.1.66',
  36: 'v0.1.68',
};

const TOKEN: SecretEntry = {
  key: 'access-token',
  valueName: 'digitalOceanToken',
  purpose: 'A DigitalOcean API token with read and write access.',
};

/** DigitalOcean. */
export class DigitalOceanCloud extends CloudProvider {
  public readonly name: string = 'digitalocean';
  public readonly description: string = "DigitalOcean's own cloud-controller-manager";
  public readonly url: string = `https://github.com/digitalocean/${NAME}`;
  public readonly requirements: string[] = ['Each node has the name of its droplet.'];

  private readonly props: DigitalOceanCloudProps;

  constructor(props: DigitalOceanCloudProps = {}) {
    super();
    this.props = requireProps('DigitalOceanCloud', 'DigitalOceanCloudProps', props);
  }

  /** @internal */
  public _describe({ place, version }: CloudContext): CloudSpec {
    const { secretName = 'digitalocean', region, vpcId, clusterId } = this.props;
    return {
      kind: 'Deployment',
      name: NAME,
      selector: { app: NAME },
      // It notes each load balancer's id in an annotation of the Service.
      clusterRules: [allow('services', ['patch'])],
      image: `docker.io/digitalocean/${NAME}:${entryFrom(TAGS, version.minor)}`,
      command: [`/bin/${NAME}`],
      env: {
        DO_ACCESS_TOKEN: secretKey(secretName, TOKEN.key),
        REGION: region,
        DO_CLUSTER_VPC_ID: vpcId,
        DO_CLUSTER_ID: clusterId,
        // Without it, the controller tries port 80 of the host.
        METRICS_ADDR: '127.0.0.1:8233',
      },
      onlyExternal: ['IPv6'],
      secret: { name: requireObjectName(place, 'cloud.secretName', secretName), entries: [TOKEN] },
      userDataLimit: 64 * 1024,
    };
  }
}
