import { nonEmpty } from '../../../core/data';
import { requireList, requireMatch } from '../../../core/errors';
import { containerText } from '../../../core/flags';
import { requireObjectName, requireSecretKey } from '../../../core/names';
import { requireEnv } from '../../../synth/k8s/pod-env';
import { requireProps } from '../../../synth/options/check';
import { secretConfig } from '../config-file';
import { CloudContext, CloudProvider, CloudSpec, secretKey } from '../provider';

/** A controller that is built on `k8s.io/cloud-provider`. */
export interface GenericCloudProps {
  /** The value of `--cloud-provider`, such as `proxmox`. */
  readonly name: string;

  /** The controller's image, with a tag or digest. */
  readonly image: string;

  /**
   * The program in the image.
   *
   * @default - the image's entry point
   */
  readonly command?: string[];

  /**
   * The Secret in kube-system that `secretEnv` and `configKey` refer to.
   *
   * @default - `<name>-cloud-controller-manager`
   */
  readonly secretName?: string;

  /**
   * For each environment variable, the key of the Secret that holds its value.
   *
   * @default - none
   */
  readonly secretEnv?: Record<string, string>;

  /**
   * The key of the Secret that holds the file to pass as `--cloud-config`.
   *
   * @default - no config file
   */
  readonly configKey?: string;

  /**
   * Whether the cloud's network routes each node's pod range. Leave it off under an overlay.
   *
   * @default false
   */
  readonly routes?: boolean;

  /**
   * What the controller is, in one line.
   *
   * @default - made from the name
   */
  readonly description?: string;

  /**
   * The controller's home page.
   *
   * @default - none
   */
  readonly url?: string;

  /**
   * What must be true of the account and the machines, for the cluster's README.
   *
   * @default - none
   */
  readonly requirements?: string[];
}

/** A cloud that has no class of its own. */
export class GenericCloud extends CloudProvider {
  public readonly name: string;
  public readonly description: string;
  public readonly url: string;
  public readonly requirements: string[];

  private readonly props: GenericCloudProps;

  constructor(props: GenericCloudProps) {
    super();
    this.props = requireProps('GenericCloud', 'GenericCloudProps', props);
    this.name = this.props.name;
    this.description = this.props.description ?? `The cloud-controller-manager for ${this.name}`;
    this.url = this.props.url ?? '';
    this.requirements = this.props.requirements ?? [];
  }

  /** @internal */
  public _describe({ place }: CloudContext): CloudSpec {
    const remedy =
      'Use the value of --cloud-provider, in up to 38 lower-case letters, digits and "-".';
    requireMatch(place, 'cloud.name', this.name, /^[a-z0-9][a-z0-9-]{0,37}$/, remedy);
    const { image, command, configKey, routes } = this.props;
    const name = `${this.name}-cloud-controller-manager`;
    const secretName = requireObjectName(place, 'cloud.secretName', this.props.secretName ?? name);
    const variables = Object.entries(
      requireEnv(place, 'cloud.secretEnv', this.props.secretEnv),
    ).map(([variable, key]) => [
      variable,
      requireSecretKey(place, `cloud.secretEnv.${variable}`, `${key}`),
    ]);
    const purposes = new Map(
      variables.map(([variable, key]) => [key, `The value of ${variable}.`]),
    );
    const hasConfig = configKey !== undefined;
    if (hasConfig) {
      purposes.set(requireSecretKey(place, 'cloud.configKey', configKey), 'The cloud config file.');
    }
    const entries = [...purposes].map(([key, purpose]) => ({ key, valueName: key, purpose }));
    return {
      kind: 'Deployment',
      name,
      selector: { app: name },
      unknownBuild: true,
      image,
      command:
        command && requireList(place, 'cloud.command', command, '["/ccm"]').map(containerText),
      routes,
      env: Object.fromEntries(variables.map(([v, key]) => [v, secretKey(secretName, key)])),
      config: hasConfig ? secretConfig(secretName, configKey) : undefined,
      secret: nonEmpty(entries) && { name: secretName, entries },
    };
  }
}
