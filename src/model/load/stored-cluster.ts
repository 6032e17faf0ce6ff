import { errorAt } from '../../core/errors';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { ClusterModel } from '../cluster';
import { HOST_PATH } from '../host-paths';
import { Node } from '../node';
import { Program } from '../program';
import { decodeFile, normalized } from '../read/decode';
import { readFile } from '../read/file';
import { SourceFile } from '../read/source';
import { Document, Value } from '../read/value';
import { ClusterRecord, FileRecord, HostRole, RECORD_FILE } from '../record';
import { Container } from '../workload';
import { ClusterFolder } from './cluster-folder';
import { FileSet } from './file-set';

export const ETCD_MANIFEST = `${DEFAULT_PATH.staticPods}/etcd.yaml`;
/** What kubeadm reads on a host. None of it acts until a kubeadm command runs. */
export const KUBEADM_FILES = [
  HOST_PATH.kubeadmConfig,
  HOST_PATH.sharedConfig,
  HOST_PATH.phaseSettings,
  HOST_PATH.kubeadmPhase,
];

export interface HostFile extends FileRecord {
  readonly source: SourceFile;
}

/** One folder under `hosts`: a machine, or a pool of them. */
export interface Machine {
  readonly name: string;
  readonly role?: HostRole;
  readonly addresses: string[];
  /** By absolute path. */
  readonly files: Map<string, HostFile>;
  readonly node?: Node;
  readonly kubelet?: Program;
  /** The container of an external etcd's member. */
  readonly etcd?: Container;
}

/** One side of a comparison. Nothing is parsed until it is asked for. */
export class StoredCluster {
  public readonly record: ClusterRecord;
  /** By their path in the cluster's folder. */
  public readonly files = new Map<string, SourceFile>();
  private parsed?: ClusterModel;
  private byName?: Map<string, Machine>;

  constructor(
    public readonly folder: ClusterFolder,
    chart?: SourceFile,
  ) {
    this.record = folder.record;
    for (const [host, { files }] of Object.entries(this.record.hosts)) {
      for (const [file, { fill }] of Object.entries(files)) {
        const path = `hosts/${host}${file}`;
        // `render` copies a file without placeholders as it is, so there a line end is a change.
        const text = fill ? plainText(path, folder.bytes(path)) : folder.exactText(path);
        this.files.set(path, { path, text });
      }
    }
    for (const path of folder.walk().filter((file) => !this.files.has(file))) {
      this.files.set(path, { path, text: plainText(path, folder.bytes(path)) });
    }
    if (chart) {
      const path = `manifests/${chart.path}`;
      this.files.set(path, { path, text: chart.text });
    }
  }

  public get model(): ClusterModel {
    if (!this.parsed) {
      this.parsed = new ClusterModel({ folder: '', files: [...this.files.values()] });
      this.requireReadable(this.parsed);
    }
    return this.parsed;
  }

  public get machines(): Map<string, Machine> {
    return (this.byName ??= this.findMachines());
  }

  public withRole(role: HostRole): Machine[] {
    return [...this.machines.values()].filter((machine) => machine.role === role);
  }

  /** A field of the ClusterConfiguration. */
  public config(...keys: string[]): Value {
    return (this.model.clusterConfig ?? Value.atLine(RECORD_FILE, 1)).get(...keys);
  }

  /** The API objects that Argo CD applies. */
  public get objects(): Document[] {
    return this.model.objects.filter(({ file }) => file.startsWith('manifests/'));
  }

  /** Only the cluster's README has these, and with them the version of the chart. */
  public get helmCommands(): string[] {
    return this.files.get('README.md')?.text.match(/(?<=^ +)helm (upgrade|template) .*$/gm) ?? [];
  }

  /** `none`: the files describe neither a control plane nor a member. */
  public get etcdTopology(): 'stacked' | 'external' | 'unmanaged' | 'none' {
    if (this.withRole('etcd').length > 0) {
      return 'external';
    }
    if (!this.model.clusterConfig) {
      return 'none';
    }
    return this.config('etcd', 'external').exists ? 'unmanaged' : 'stacked';
  }

  /** The hosts that run etcd. */
  public get members(): Machine[] {
    return this.withRole(this.etcdTopology === 'stacked' ? 'control-plane' : 'etcd');
  }

  private findMachines(): Map<string, Machine> {
    const byHost = (programs: Program[]): Map<string | undefined, Program> =>
      new Map(programs.map((program) => [program.hosts[0]?.name, program]));
    const kubelets = byHost(this.model.programsNamed('kubelet').filter(({ node }) => node));
    const members = byHost(this.model.programsNamed('etcd').filter(({ container }) => container));
    const machines = Object.entries(this.record.hosts).map(([name, host]): [string, Machine] => {
      const files = Object.entries(host.files).map(([path, record]): [string, HostFile] => [
        path,
        { ...record, source: this.files.get(`hosts/${name}${path}`) as SourceFile },
      ]);
      const kubelet = kubelets.get(name);
      const etcd = host.role === 'etcd' ? members.get(name)?.container : undefined;
      if (host.role !== undefined && !(host.role === 'etcd' ? etcd : kubelet)) {
        const path = host.role === 'etcd' ? ETCD_MANIFEST : HOST_PATH.kubeadmConfig;
        const problem = `this file does not describe the ${host.role} ${name}. Synthesize again.`;
        throw errorAt(this.folder.show(`hosts/${name}${path}`), problem);
      }
      const { role, addresses = [] } = host;
      return [
        name,
        { name, role, addresses, files: new Map(files), node: kubelet?.node, kubelet, etcd },
      ];
    });
    return new Map(machines);
  }

  /** A document that was lost to a syntax error would look as if it had been removed. */
  private requireReadable(model: ClusterModel): void {
    for (const { role, hostPath = '', problems, source } of model.files) {
      const matters = role !== 'host' || [...KUBEADM_FILES, ETCD_MANIFEST].includes(hostPath);
      const problem = problems.find(({ kind }) => kind === 'syntax' || kind === 'limit');
      if (matters && problem) {
        const place = `${this.folder.show(source.path)}:${problem.at.locate().line}`;
        throw errorAt(place, `${problem.message} Synthesize again.`);
      }
    }
  }
}

export function sourceOf(files: FileSet, path: string): SourceFile | undefined {
  const bytes = files.read(path);
  return bytes && { path, text: plainText(path, bytes) };
}

/** The documents of a YAML or JSON file. None unless all of it can be read. */
export function documentsOf(file: SourceFile | undefined): Document[] {
  if (!file || !/\.(ya?ml|json)$/.test(file.path)) {
    return [];
  }
  const { documents, problems } = readFile(file);
  return problems.every(({ kind }) => kind === 'form') ? documents : [];
}

function plainText(path: string, bytes: Buffer): string {
  return normalized(decodeFile(path, bytes).text);
}
