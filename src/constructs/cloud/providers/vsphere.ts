import { isHostName, parseIp } from '../../../core/address';
import { nonEmpty } from '../../../core/data';
import { ErrorContext, invalid, requireInteger, requireList } from '../../../core/errors';
import { requireObjectName } from '../../../core/names';
import { toYaml } from '../../../core/yaml';
import { allow } from '../../../synth/k8s/rbac';
import { requireProps } from '../../../synth/options/check';
import { SYSTEM_NAMESPACE } from '../../../upstream/defaults';
import { entryFrom } from '../../../upstream/minors';
import { CloudContext, CloudProvider, CloudSpec, SecretEntry } from '../provider';

/** Settings of the controller for vSphere. */
export interface VsphereCloudProps {
  /**
   * The vCenter that holds the machines. With it, the library writes the config file.
   *
   * @default - you supply the ConfigMap and the Secret
   */
  readonly vcenter?: VsphereVcenter;

  /**
   * The ConfigMap in kube-system whose key `vsphere.conf` holds the config file.
   *
   * @default "vsphere-cloud-config"
   */
  readonly configMapName?: string;

  /**
   * The Secret in kube-system with the keys `<server>.username` and `<server>.password`.
   *
   * @default "vsphere-cloud-secret"
   */
  readonly secretName?: string;
}

/** A vCenter server. */
export interface VsphereVcenter {
  /** Its host name or IPv4 address. */
  readonly server: string;

  /** The datacenters to look for machines in. */
  readonly datacenters: string[];

  /**
   * Its HTTPS port.
   *
   * @default 443
   */
  readonly port?: number;

  /**
   * The thumbprint of its certificate, if no public authority signed that.
   *
   * @default - the certificate must come from a public authority
   */
  readonly thumbprint?: string;

  /**
   * The tag category that gives each node its region label.
   *
   * @default - no label
   */
  readonly regionCategory?: string;

  /**
   * The tag category that gives each node its zone label.
   *
   * @default - no label
   */
  readonly zoneCategory?: string;
}

const NAME = 'vsphere-cloud-controller-manager';
const CONFIG_FOLDER = '/etc/cloud';
const CONFIG_KEY = 'vsphere.conf';
const REPOSITORY = 'registry.k8s.io/cloud-pv-vsphere/cloud-provider-vsphere';

const IMAGES = {
  27: 'gcr.io/cloud-provider-vsphere/cpi/release/manager:v1.27.0',
  28: `${REPOSITORY}:v1.28.1`,
  // v1.29.2 is a git tag, but its image is not in the promotion list of registry.k8s.io.
  29: `${REPOSITORY}:v1.29.0`,
  30: `${REPOSITORY}:v1.30.2`,
  31: `${REPOSITORY}:v1.31.1`,
  32: `${REPOSITORY}:v1.32.3`,
  33: `${REPOSITORY}:v1.33.1`,
  34: `${REPOSITORY}:v1.34.0`,
  35: `${REPOSITORY}:v1.35.1`,
  36: `${REPOSITORY}:v1.36.0`,
  37: `${REPOSITORY}:v1.37.0`,
};

/** It finds its Secret by watching all of them: at first everywhere, later in one namespace. */
const WATCH_SECRETS = [allow('secrets', ['list', 'watch'])];
const SECRET_ACCESS: Record<number, Partial<CloudSpec>> = {
  27: { clusterRules: WATCH_SECRETS },
  32: { namespaceRules: WATCH_SECRETS },
};

/** VMware vSphere. */
export class VsphereCloud extends CloudProvider {
  public readonly name: string = 'vsphere';
  public readonly description: string = "The Kubernetes project's controller for vSphere";
  public readonly url: string = 'https://github.com/kubernetes/cloud-provider-vsphere';
  public readonly requirements: string[] = [
    "Each node has its guest's host name, and VMware Tools reports that name to vCenter.",
  ];

  private readonly configMapName: string;
  private readonly secretName: string;

  private readonly props: VsphereCloudProps;

  constructor(props: VsphereCloudProps = {}) {
    super();
    this.props = requireProps('VsphereCloud', 'VsphereCloudProps', props);
    this.configMapName = this.props.configMapName ?? 'vsphere-cloud-config';
    this.secretName = this.props.secretName ?? 'vsphere-cloud-secret';
    if (!this.props.vcenter) {
      this.requirements.push(
        `You create the ConfigMap ${this.configMapName} and the Secret ${this.secretName} in kube-system. No node is initialized until they exist.`,
      );
    }
  }

  /** @internal */
  public _describe({ place, version, podCidrs }: CloudContext): CloudSpec {
    const { vcenter } = this.props;
    const name = requireObjectName(place, 'cloud.configMapName', this.configMapName);
    const secretName = requireObjectName(place, 'cloud.secretName', this.secretName);
    const ipFamily = nonEmpty(podCidrs.map(({ family }) => family.toLowerCase()));
    const global = { secretName, secretNamespace: SYSTEM_NAMESPACE, ipFamily };
    return {
      kind: 'DaemonSet',
      name: NAME,
      selector: { name: NAME },
      ...entryFrom(SECRET_ACCESS, version.minor),
      image: entryFrom(IMAGES, version.minor),
      // Without it, the controller exits at a config file with two families.
      env: { ENABLE_ALPHA_DUAL_STACK: ipFamily?.length === 2 ? 'true' : undefined },
      config: {
        path: `${CONFIG_FOLDER}/${CONFIG_KEY}`,
        mount: {
          path: CONFIG_FOLDER,
          volume: { name: 'vsphere-config-volume', configMap: { name } },
        },
        configMap: vcenter && { name, data: { [CONFIG_KEY]: configText(place, global, vcenter) } },
      },
      secret: vcenter && { name: secretName, entries: credentials(vcenter) },
    };
  }
}

function configText(place: ErrorContext, global: object, vcenter: VsphereVcenter): string {
  const { server, datacenters, port = 443, thumbprint, regionCategory, zoneCategory } = vcenter;
  // The server is part of a Secret's key, which cannot hold the colons of an IPv6 address.
  if (!isHostName(server) && parseIp(server)?.family !== 'IPv4') {
    const remedy = 'Use a host name or IPv4 address, with no scheme or port.';
    throw invalid(place, 'cloud.vcenter.server', server, remedy);
  }
  return toYaml({
    global,
    vcenter: {
      [server]: {
        server,
        port: requireInteger(place, 'cloud.vcenter.port', port, 1, 65535),
        thumbprint,
        datacenters: requireList(place, 'cloud.vcenter.datacenters', datacenters, '["dc-1"]'),
      },
    },
    labels: nonEmpty({ region: regionCategory, zone: zoneCategory }),
  });
}

function credentials({ server }: VsphereVcenter): SecretEntry[] {
  return [
    { key: `${server}.username`, valueName: 'vsphereUser', purpose: 'The vCenter user name.' },
    { key: `${server}.password`, valueName: 'vspherePassword', purpose: "That user's password." },
  ];
}
