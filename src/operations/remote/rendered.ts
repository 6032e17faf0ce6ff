import { posix } from 'node:path';
import { Refusal } from '../../core/errors';
import { shellWord } from '../../core/shell';
import { Host } from '../../model/host';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { UserDataFile } from '../../synth/host/user-data';
import { encryptionConfigPath } from '../plan/encryption';
import { HostRenderer } from '../render/hosts';
import { Diagnostics, SecretResolver } from '../render/secret-resolver';
import { SecretsFile } from '../secrets/secrets-file';
import { checksumOf } from './machine-record';

/** The hosts' files with their secrets, in memory only. */
export class RenderedHosts {
  public static async of(
    cluster: ClusterFolder,
    secrets: SecretsFile,
    hosts: Iterable<string> = cluster.model.hosts.keys(),
  ): Promise<RenderedHosts> {
    const diagnostics: Diagnostics = { problems: new Set(), warnings: new Set() };
    const renderer = new HostRenderer(
      cluster,
      new SecretResolver(cluster, () => secrets, diagnostics),
      diagnostics,
    );
    const files = new Map<string, UserDataFile[]>();
    for (const host of hosts) {
      files.set(host, await renderer.files(host));
    }
    if (diagnostics.problems.size > 0) {
      throw new Refusal([...diagnostics.problems].join('\n'));
    }
    return new RenderedHosts(cluster, files, [...diagnostics.warnings]);
  }

  private constructor(
    private readonly cluster: ClusterFolder,
    private readonly files: ReadonlyMap<string, UserDataFile[]>,
    public readonly warnings: string[],
  ) {}

  public filesOf(host: string): UserDataFile[] {
    return this.files.get(host) ?? [];
  }

  public checksumsOf({ name }: Host): Map<string, string> {
    return new Map(this.filesOf(name).map(({ path, text }) => [path, checksumOf(text)]));
  }

  /** Empty without encryption. Absent when the API server reads a file that is not the library's. */
  public encryptionConfigOf({ name }: Host): string | undefined {
    const wanted = encryptionConfigPath(this.cluster.model);
    return wanted === undefined ? '' : this.filesOf(name).find(({ path }) => path === wanted)?.text;
  }
}

/**
 * A script of sh that writes files, each whole or not at all. It is one block, so that none of it
 * runs if the connection breaks. The kubelet ignores a file whose name begins with a dot.
 */
export function scriptThatWrites(files: readonly UserDataFile[]): string {
  const lines = files.flatMap(({ path, text, mode }) => {
    const folder = posix.dirname(path);
    const [target, draft] = [path, `${folder}/.${posix.basename(path)}.new`].map(shellWord);
    return [
      `mkdir -p ${shellWord(folder)}`,
      `(umask 077; echo ${Buffer.from(text).toString('base64')} | base64 -d >${draft})`,
      `chmod ${mode} ${draft}; sync ${draft}; mv -f ${draft} ${target}`,
    ];
  });
  return `{\nset -e; umask 022\n${lines.join('\n')}\n}\n`;
}
