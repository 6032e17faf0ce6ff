import { InputError } from '../../core/errors';
import { hostFilePath, USER_DATA_FOLDERS, userDataPath } from '../../model/layout';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { SecretRef } from '../../model/placeholder';
import { RENEWAL } from '../../model/renewal';
import { UserDataFile, UserDataFormat } from '../../synth/host/user-data';
import { USER_DATA_FORMATS } from '../../synth/host/user-data-formats';
import { neededToBoot } from '../../synth/host/user-data-size';
import { readTemplate, Template } from '../secrets/template';
import { RenderedFile } from './output';
import { Diagnostics, SecretResolver } from './secret-resolver';

/** Fills in the files of one cluster's hosts, in memory. */
export class HostRenderer {
  private readonly userDataFiles: Set<string>;

  constructor(
    private readonly cluster: ClusterFolder,
    private readonly resolver: SecretResolver,
    private readonly diagnostics: Diagnostics,
  ) {
    this.userDataFiles = new Set(USER_DATA_FOLDERS.flatMap((folder) => cluster.walk(folder)));
  }

  /** The host's files, by their absolute paths. They are of no use once there is a problem. */
  public async files(host: string): Promise<UserDataFile[]> {
    const files: UserDataFile[] = [];
    const records = this.cluster.record.hosts[host].files;
    for (const path of Object.keys(records).sort()) {
      const record = records[path];
      const template = readTemplate(this.cluster, host, path, record);
      const values = new Map<string, string | undefined>();
      for (const [name, ref] of template.refs) {
        this.checkCaKeyAccess(host, path, name, ref);
        values.set(name, await this.resolver.get(name, ref));
      }
      const text = this.filled(template, values);
      files.push({ path, text, mode: record.mode, owner: record.owner });
    }
    return files;
  }

  /** The host's files and user data, by their paths in the output folder. */
  public async render(host: string): Promise<RenderedFile[]> {
    const files = await this.files(host);
    const tree = files.map(({ path, text, mode }) => ({
      path: hostFilePath(host, path),
      text,
      mode: parseInt(mode, 8),
    }));
    const formats = Object.values(USER_DATA_FORMATS).filter(({ folder }) =>
      this.userDataFiles.has(userDataPath(folder, host)),
    );
    return [...tree, ...formats.map((format) => this.userDataOf(host, format, files))];
  }

  /** A value that its file cannot hold is a problem like a missing one. */
  private filled(template: Template, values: ReadonlyMap<string, string | undefined>): string {
    try {
      return template.fill((name) => values.get(name) ?? '');
    } catch (error) {
      if (!(error instanceof InputError)) {
        throw error;
      }
      this.diagnostics.problems.add(error.message);
      return '';
    }
  }

  /** The certificate key counts as a CA key: it opens the copies that kubeadm uploads. */
  private checkCaKeyAccess(host: string, path: string, name: string, ref: SecretRef): void {
    const opensCa = ref.kind === 'certificateKey' || (ref.kind === 'ca' && ref.part === 'key');
    if (opensCa && this.cluster.record.hosts[host].role !== 'control-plane') {
      this.diagnostics.problems.add(
        `${this.cluster.show(hostFilePath(host, path))}: only a control plane may get <secret:${name}>, and "${host}" is not one. Take it off that host.`,
      );
    }
  }

  private userDataOf(
    host: string,
    format: UserDataFormat,
    files: readonly UserDataFile[],
  ): RenderedFile {
    const path = userDataPath(format.folder, host);
    const { hosts, userDataLimit } = this.cluster.record;
    const limit = hosts[host].userDataLimit ?? userDataLimit;
    const fits = (text: string): boolean => Buffer.byteLength(text) <= (limit ?? Infinity);
    let text = format.fitted(files, limit);
    const needed = neededToBoot(files);
    if (!fits(text) && needed.length < files.length) {
      text = format.fitted(needed, limit);
      this.diagnostics.warnings.add(
        `${this.cluster.show(path)}: to fit the limit of ${limit} bytes, this leaves out ${RENEWAL.script}. Run "cdk8s-kubeadm apply" once the host is up, or its certificates are not renewed.`,
      );
    }
    if (!fits(text)) {
      const largest = files.reduce((a, b) => (a.text.length >= b.text.length ? a : b));
      this.diagnostics.problems.add(
        `${this.cluster.show(path)}: with its secrets this is ${Buffer.byteLength(text)} bytes, even compressed, and the provider's limit is ${limit}. ` +
          `Shorten its largest file, ${largest.path}, or set hosts.cloudInit to false and copy the files over SSH.`,
      );
    }
    return { path, text, mode: 0o600 };
  }
}
