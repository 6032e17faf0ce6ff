import * as fs from 'node:fs';
import * as path from 'node:path';
import { etcdBin, kubectl } from '../../../projenrc/programs/install';
import { shellWords } from '../../../src/core/shell';
import { Hub } from './hub';
import { Shell, SYSTEM_PATH } from './shell';

const PROJECT = path.join(__dirname, '../../..');

/** A workstation on the lab's network, with kubectl, etcdctl, etcdutl, our CLI and an ssh. */
export class Operator extends Shell {
  /** The working folder. The test sees it under the same path. */
  public readonly home: string;
  public readonly kubeconfig: string;

  constructor(private readonly hub: Hub) {
    super('operator', path.join(hub.folder, 'operator.log'));
    this.home = path.join(hub.folder, 'operator');
    this.kubeconfig = path.join(this.home, 'kubeconfig');

    const bin = path.join(this.home, 'bin');
    const cli = [process.execPath, require.resolve('tsx/cli'), `${PROJECT}/src/cli/bin.ts`];
    fs.mkdirSync(bin, { recursive: true });
    fs.mkdirSync(path.join(this.home, '.hosts'));
    fs.symlinkSync(kubectl(), path.join(bin, 'kubectl'));
    fs.symlinkSync(path.join(__dirname, 'ssh.sh'), path.join(bin, 'ssh'));
    writeWrapper(path.join(bin, 'cdk8s-kubeadm'), cli);
    writeWrapper(path.join(bin, 'npx'), ['env']);
  }

  /** Lets `ssh` and `rsync` reach a host by these names, or with no `entry` no longer. */
  public setSshEntry(names: string[], entry?: string[]): void {
    for (const file of names.map((name) => path.join(this.home, '.hosts', name))) {
      fs.rmSync(file, { force: true });
      if (entry) {
        writeWrapper(file, entry);
      }
    }
  }

  protected enter(): string[] {
    const env = [
      `PATH=${this.home}/bin:${etcdBin()}:${SYSTEM_PATH}`,
      `HOME=${this.home}`,
      `KUBECONFIG=${this.kubeconfig}`,
    ];
    return [...this.hub.enter(), 'env', '-i', `--chdir=${this.home}`, ...env];
  }
}

function writeWrapper(file: string, command: string[]): void {
  fs.writeFileSync(file, `#!/bin/sh\nexec ${shellWords(command)} "$@"\n`, { mode: 0o755 });
}
