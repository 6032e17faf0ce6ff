// The files that Cluster API gives a machine, as far as its objects say.
import { hostPort } from '../../../core/address';
import { listed } from '../../../core/wording';
import { composed, fieldsOf } from '../compose';
import { KUBEADM_GROUP } from '../kinds';
import { SourceFile } from '../source';
import { Document, Value } from '../value';
import { UNKNOWN } from '../variables';
import { innerFile, Reading, UNKNOWN_TOKEN } from './form';
import { Machine, skipCommands, writtenFiles } from './written-files';

const INIT_FILE = '/run/kubeadm/kubeadm.yaml';
const JOIN_FILE = '/run/kubeadm/kubeadm-join-config.yaml';
const COMMAND_FIELDS = ['bootCommands', 'preKubeadmCommands', 'postKubeadmCommands', 'ignition'];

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
  const isTemplate = config.kind.endsWith('Template');
  const spec = isTemplate ? config.get('spec', 'template', 'spec') : config.get('spec');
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
  // Without the Cluster, a range that is absent here may be stated there.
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
    const at = specOf(config).get(key);
    if (at.exists) {
      reading.skip(at, `${key} was not read: a machine that joins ignores it.`);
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

/** Builds the files of the machines that one of the four kinds describes. */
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
    const commands = COMMAND_FIELDS.map((key) => this.spec.get(key));
    skipCommands(commands, reading);
  }

  /** One of the three configurations, without the fields that kubeadm does not have. */
  public section(key: string): Value {
    const given = this.spec.get(key);
    const { ownField } = SHAPES[this.holder.version];
    const dropped = new Set<string>();
    const withoutOwn = (value: Value): Value => {
      if (!value.data) {
        return Array.isArray(value.raw) ? composed(value.items.map(withoutOwn), value) : value;
      }
      const isOwn = ({ field }: Value): boolean => ownField.test(field);
      value.entries.filter(isOwn).forEach((entry) => dropped.add(String(entry.key)));
      const kept = value.entries.filter((entry) => !isOwn(entry));
      return composed(Object.fromEntries(kept.map((each) => [each.key, withoutOwn(each)])), value);
    };
    // As a root of its own, so that the paths of its fields start below `key`.
    const section = withoutOwn(composed(given, given));
    if (dropped.size > 0) {
      const fields = listed([...dropped]);
      this.reading.skip(given, `Cluster API's own ${fields} of ${key} were not read.`);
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
    const stated = discovery.get('bootstrapToken');
    const empty = stated.entries.filter(({ raw }) => !raw).map(({ key }) => key);
    const bootstrapToken = { ...UNKNOWN_TOKEN, ...fieldsOf(stated, empty) };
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
