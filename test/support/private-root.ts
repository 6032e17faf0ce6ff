import * as fs from 'node:fs';
import * as path from 'node:path';
import {
  runIsolatedAsync,
  RunResult,
  scratchFolder,
  succeeded,
} from '../../projenrc/programs/isolated';

/** A nearly empty root for programs that write to absolute paths. It has only loopback. */
export class PrivateRoot {
  private readonly folder = scratchFolder();

  /** `layer` is an unpacked package, whose /usr is laid over the machine's. */
  constructor(private readonly layer = '') {}

  /** Where the test finds a path of this root. Of /usr, that is only what was written there. */
  public path(file: string): string {
    const place = file.replace(/^\/(usr\/local\b|usr\b)?/, (_, top) =>
      top === undefined ? 'root/' : top === 'usr' ? 'upper' : 'local',
    );
    return path.join(this.folder, place);
  }

  public write(file: string, content: string | Buffer, mode = 0o644): void {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), content, { mode });
  }

  /** Copies a host's rendered files in. */
  public copyTree(tree: string): void {
    for (const [file, { content, mode }] of filesUnder(tree)) {
      this.write(file, content, mode);
    }
  }

  /** Runs Bash under `set -euo pipefail`. Files last from one run to the next; processes do not. */
  public run(script: string): Promise<RunResult> {
    const namespaces = ['--mount', '--uts', '--pid', '--fork', '--kill-child', '--mount-proc'];
    const enter = ['bash', '--norc', path.join(__dirname, 'private-root.sh')];
    return runIsolatedAsync('unshare', [...namespaces, ...enter, this.folder, script, this.layer]);
  }

  /** Runs a script that must succeed, and returns its standard output. */
  public async sh(script: string): Promise<string> {
    return succeeded(await this.run(script), script);
  }

  public remove(): void {
    // overlayfs leaves a folder that not even its owner may read.
    if (fs.existsSync(`${this.folder}/work/work`)) {
      fs.chmodSync(`${this.folder}/work/work`, 0o700);
    }
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

/** The bytes and permissions of each file, by its absolute path within the tree. */
export function filesUnder(tree: string): Map<string, { content: Buffer; mode: number }> {
  const names = fs.readdirSync(tree, { recursive: true, encoding: 'utf8' }).sort();
  return new Map(
    names.flatMap((name) => {
      const stat = fs.lstatSync(path.join(tree, name));
      const content = stat.isFile() ? fs.readFileSync(path.join(tree, name)) : undefined;
      return content ? [[`/${name}`, { content, mode: stat.mode & 0o7777 }] as const] : [];
    }),
  );
}
