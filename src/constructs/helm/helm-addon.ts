import { Construct } from 'constructs';
import { errorAt, invalid, requireMatch } from '../../core/errors';
import { isShortName, requireShortName } from '../../core/names';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument } from '../../synth/document';
import { addHelmChart, requireChartRepository, requireExactVersion } from '../../synth/helm';
import { requirePlace, requireProps } from '../../synth/options/check';
import { requireImage } from '../../upstream/images';

const MAX_RELEASE_NAME = 53;

/** Fields of a chart's objects that Argo CD leaves as they are in the cluster. */
export interface IgnoredDifference {
  /**
   * The API group, such as `apps`.
   *
   * @default - the core group
   */
  readonly group?: string;
  /** The kind of the objects, such as `Secret`. */
  readonly kind: string;
  /**
   * The name of one object.
   *
   * @default - every object of the kind
   */
  readonly name?: string;
  /** The fields, such as `/data/password`. A `/` inside a key is written `~1`. */
  readonly jsonPointers: string[];
}

/** Properties of `HelmAddon`. */
export interface HelmAddonProps {
  /** The URL of a chart repository, or an `oci://` URL without the chart's name. */
  readonly repo: string;
  /** The name of the chart. */
  readonly chart: string;
  /** One exact version of the chart. */
  readonly version: string;
  /** The namespace of the release. It is created if it is missing. */
  readonly namespace: string;
  /**
   * The chart's values. They are committed, so refer to Secrets by name.
   *
   * @default - the chart's own
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- any of the chart's values
  readonly values?: Record<string, any>;
  /**
   * The name of the release.
   *
   * @default - the construct's id
   */
  readonly releaseName?: string;
  /**
   * Whether this chart is the cluster's CNI. It is then installed first, and `apply` waits for the
   * nodes to be Ready.
   *
   * @default false
   */
  readonly podNetwork?: boolean;
  /**
   * The images that the chart runs, for the cluster's list of images.
   *
   * @default - none are listed
   */
  readonly images?: string[];
  /**
   * More fields that differ each time the chart is rendered, such as a generated password.
   *
   * @default - only the keys and certificates in its Secrets, and each `caBundle`
   */
  readonly ignoreDifferences?: IgnoredDifference[];
}

/** A Helm chart that the init node installs at first boot, and that Argo CD then takes over. */
export class HelmAddon extends Construct {
  /** The chart's values, for patches. */
  public readonly values: ConfigDocument;

  constructor(scope: Construct, id: string, props: HelmAddonProps) {
    super(...requirePlace('HelmAddon', scope, id));
    props = requireProps(this, 'HelmAddonProps', props);
    const assembly = assemblyOf(this);
    if (!assembly.ownsManifests) {
      throw errorAt(this, 'only a Cluster installs add-ons. Pass the Cluster as the scope.');
    }
    const repository = requireChartRepository(this, 'repo', props.repo);
    const { releaseName: name = id, podNetwork = false } = props;
    if (!isShortName(name) || name.length > MAX_RELEASE_NAME) {
      const remedy = `Set it to at most ${MAX_RELEASE_NAME} lower-case letters, digits and "-", with no "-" at either end.`;
      throw invalid(this, 'releaseName', name, remedy);
    }
    if (podNetwork && assembly.facts.cni) {
      const remedy = `${assembly.facts.cni.name} is the pod network already. Keep one of the two.`;
      throw invalid(this, 'podNetwork', true, remedy);
    }
    const plainName = 'Use the name alone, such as "cert-manager".';
    this.values = addHelmChart(this, {
      title: name,
      name,
      namespace: requireShortName(this, 'namespace', props.namespace),
      repository,
      chart: requireMatch(this, 'chart', props.chart, /^[A-Za-z0-9][\w.-]*$/, plainName),
      version: requireExactVersion(this, 'version', props.version),
      unattended: true,
      stem: name,
      values: () => props.values ?? {},
      images: (props.images ?? []).map((each) => requireImage(this, 'images', each)),
      isPodNetwork: podNetwork,
      ignoreDifferences: (props.ignoreDifferences ?? []).map((each) =>
        this.requireDifference(each),
      ),
    });
    if (podNetwork) {
      assembly.addFacts({ cni: { name } });
    }
  }

  private requireDifference(difference: IgnoredDifference): IgnoredDifference {
    const { kind, jsonPointers = [] } = difference;
    if (!kind || jsonPointers.length === 0 || !jsonPointers.every((each) => /^\/./.test(each))) {
      const remedy = 'Use one such as { kind: "Secret", jsonPointers: ["/data/password"] }.';
      throw invalid(this, 'an entry of ignoreDifferences', difference, remedy);
    }
    return difference;
  }
}
