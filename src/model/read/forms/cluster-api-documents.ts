// The files that Cluster API gives a machine, as far as its objects say.
import { hostPort } from '../../../core/address';
import { unique } from '../../../core/collections';
import { listed } from '../../../core/wording';
import { composed, fieldsOf } from '../compose';
import { KUBEADM_GROUP } from '../kinds';
import { SourceFile } from '../source';
import { Document, Value } from '../value';
import { UNKNOWN } from '../variables';
import { innerFile, Reading } from './form';
import { Machine, skipCommands, writtenFiles } from './written-files';

const [INIT_FILE, JOIN_FILE] = ['kubeadm', 'kubeadm-join-config'].map(
  (name) => `/run/kubeadm/${name}.yaml`,
);

/**
 * Each version has the shape of one of kubeadm's, but for these fields. The controller converts
 * the documents to whichever version a machine's kubeadm reads.
 */
const SHAPES: Record<string, { kubeadmApi: string; ownField: RegExp }> = {
  v1beta1: {
    kubeadmApi: 'v1beta3',
    ownField: /ValidityPeriodDays$|^encryptionAlgorithm$|\.(extraEnvs|imagePullSerial|kubeConfig)$/,
  },
  v1beta2: {
    kubeadmApi: 'v1beta4',
    ownField: /ValidityPeriodDays$|^timeouts\.\w+Seconds$|\.(ttlSeconds|kubeConfig)$/,
  },
};

/** The KubeadmConfigSpec of any of the four kinds. */
export function specOf(config: Document): Value {
  const spec = config.get(
    'spec',
    ...(config.kind.endsWith('Template') ? ['template', 'spec'] : []),
  );
  return config.kind.startsWith('KubeadmControlPlane') ? spec.get('kubeadmConfigSpec') : spec;
}

export function controlPlaneFiles(
  config: Document,
  cluster: Document | undefined,
  version: Value | undefined,
  reading: Reading,
): SourceFile[] {
  const machine = new Bootstrap(config, reading);
  const given = machine.section('clusterConfiguration');
  const network = (cluster ?? composed({}, config)).get('spec', 'clusterNetwork');
  const absent = cluster ? undefined : UNKNOWN;
  const networking = given.get('networking');
  const orElse = (own: Value, other: unknown): unknown => (own.raw ? own : other);
  const clusterConfig = machine.document('ClusterConfiguration', given, {
    kubernetesVersion: version ?? given.get('kubernetesVersion'),
    controlPlaneEndpoint: orElse(given.get('controlPlaneEndpoint'), endpointOf(cluster)),
    networking: {
      ...fieldsOf(networking),
      podSubnet: orElse(networking.get('podSubnet'), rangeOf(network.get('pods')) ?? absent),
      serviceSubnet: orElse(
        networking.get('serviceSubnet'),
        rangeOf(network.get('services')) ?? absent,
      ),
      dnsDomain: orElse(networking.get('dnsDomain'), orElse(network.get('serviceDomain'), absent)),
    },
  });
  const init = machine.document('InitConfiguration', machine.section('initConfiguration'), {});
  // Even a single control plane is replaced by one that joins, at each rollout.
  const joins = config.kind === 'KubeadmConfig' ? [] : [machine.joinFile(true)];
  return [machine.file(INIT_FILE, [init, clusterConfig]), ...joins, ...machine.otherFiles()];
}

export function workerFiles(config: Document, reading: Reading): SourceFile[] {
  const machine = new Bootstrap(config, reading);
  for (const key of ['clusterConfiguration', 'initConfiguration']) {
    if (specOf(config).get(key).exists) {
      reading.skip(
        specOf(config).get(key),
        `${key} was not read: a machine that joins ignores it.`,
      );
    }
  }
  return [machine.joinFile(false), ...machine.otherFiles()];
}

/** Unless the Cluster states it, the infrastructure provider makes one. */
function endpointOf(cluster: Document | undefined): unknown {
  const at = cluster?.get('spec', 'controlPlaneEndpoint');
  const [host, port] = [at?.get('host').string, at?.get('port').number];
  return at && host && port ? composed(hostPort(host, port), at) : UNKNOWN;
}

function rangeOf(range: Value): Value | undefined {
  const blocks = range.get('cidrBlocks');
  const text = blocks.string ?? blocks.items.map((block) => block.text).join();
  return text ? composed(text, blocks) : undefined;
}

/** One object's machines. */
class Bootstrap implements Machine {
  public readonly host: string;
  public readonly isTemplate = true;
  private readonly spec: Value;

  constructor(
    public readonly holder: Document,
    private readonly reading: Reading,
  ) {
    this.host = `${holder.kind} ${holder.name ?? '(unnamed)'}`;
    this.spec = specOf(holder);
    const keys = ['bootCommands', 'preKubeadmCommands', 'postKubeadmCommands', 'ignition'];
    skipCommands(
      keys.map((key) => this.spec.get(key)),
      reading,
    );
  }

  /** One of the three configurations, without the fields that kubeadm does not have. */
  public section(key: string): Value {
    const given = this.spec.get(key);
    const dropped: string[] = [];
    const kept = (value: Value): unknown => {
      const own = value.entries.filter(({ field }) =>
        SHAPES[this.holder.version].ownField.test(field),
      );
      own.forEach((entry) => dropped.push(String(entry.key)));
      const rest = Object.entries(
        fieldsOf(
          value,
          own.map((entry) => entry.key),
        ),
      );
      const outline = value.data
        ? Object.fromEntries(rest.map(([name, entry]) => [name, kept(entry)]))
        : value.items.map(kept);
      return typeof value.raw === 'object' && value.exists ? composed(outline, value) : value;
    };
    const section = composed(kept(composed(given, given)), given);
    if (dropped.length > 0) {
      this.reading.skip(
        given,
        `Cluster API's own ${listed(unique(dropped))} of ${key} were not read.`,
      );
    }
    if (given.exists && !given.data) {
      this.reading.skip(given, `${key} was not read: it is not a mapping.`);
    }
    return section;
  }

  public document(kind: string, given: Value, filledIn: object): Value {
    const apiVersion = `${KUBEADM_GROUP}/${SHAPES[this.holder.version].kubeadmApi}`;
    return composed({ ...fieldsOf(given), ...filledIn, apiVersion, kind }, given);
  }

  public file(path: string, generated: Value[]): SourceFile {
    const { host, isTemplate, spec: at } = this;
    return innerFile(this.holder, { host, path, at, isTemplate, isData: true, generated });
  }

  public joinFile(isControlPlane: boolean): SourceFile {
    const given = this.section('joinConfiguration');
    const discovery = given.get('discovery');
    const bootstrapToken = {
      token: UNKNOWN,
      apiServerEndpoint: UNKNOWN,
      caCertHashes: UNKNOWN,
      ...Object.fromEntries(
        discovery
          .get('bootstrapToken')
          .entries.filter(({ raw }) => raw)
          .map((entry) => [entry.key, entry]),
      ),
    };
    const join = this.document('JoinConfiguration', given, {
      ...(isControlPlane && !given.get('controlPlane').exists && { controlPlane: {} }),
      ...(!discovery.get('file').exists && {
        discovery: { ...fieldsOf(discovery), bootstrapToken },
      }),
    });
    return this.file(JOIN_FILE, [join]);
  }

  public otherFiles(): SourceFile[] {
    return writtenFiles(this.spec.get('files'), this, this.reading);
  }
}
