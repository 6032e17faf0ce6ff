import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { pathToFileURL } from 'node:url';
import { etcdBin, kubectl } from '../../../projenrc/programs/install';
import { shellWords } from '../../../src/core/shell';
import { Hub } from './hub';
import { Shell, SYSTEM_PATH } from './shell';

const PROJECT = path.join(__dirname, '../../..');

/** A workstation on the lab's network, with kubectl, etcdctl, etcdutl, our CLI and OpenSSH. */
export class Operator extends Shell {
  /** The working folder. The test sees it under the same path. */
  public readonly home: string;
  public readonly kubeconfig: string;
  /** What `ssh` reads. A test can append `Host` blocks, for a jump host, a user or a port. */
  public readonly sshConfig: string;
  /** The private key that logs in as `root` and as `admin`. The public one ends in `.pub`. */
  public readonly sshKey: string;
  /** The private key of every host, so that `ssh` accepts one that was replaced. */
  public readonly hostKey: string;

  constructor(private readonly hub: Hub) {
    super('operator', path.join(hub.folder, 'operator.log'));
    this.home = path.join(hub.folder, 'operator');
    this.kubeconfig = path.join(this.home, 'kubeconfig');
    this.sshConfig = path.join(this.home, '.ssh/config');
    this.sshKey = path.join(this.home, '.ssh/id_ed25519');
    this.hostKey = path.join(hub.folder, 'host-key');

    const bin = path.join(this.home, 'bin');
    // Not tsx's own command, which forks: a signal must reach the process that does the work.
    const node = [process.execPath, '--import', pathToFileURL(require.resolve('tsx')).href];
    fs.mkdirSync(bin, { recursive: true });
    this.install(kubectl());
    this.configureSsh();
    writeWrapper(path.join(bin, 'ssh'), ['/usr/bin/ssh', '-F', this.sshConfig]);
    writeWrapper(path.join(bin, 'cdk8s-kubeadm'), [...node, `${PROJECT}/src/cli/bin.ts`]);
    writeWrapper(path.join(bin, 'npx'), ['env']);
  }

  /** Puts a program of the machine on the PATH, under its own name. */
  public install(program: string): void {
    const link = path.join(this.home, 'bin', path.basename(program));
    fs.rmSync(link, { force: true });
    fs.symlinkSync(program, link);
  }

  /** Lets `ssh` and `rsync` reach a host by its name, or with no `address` no longer. */
  public setSshName(name: string, address?: string): void {
    const file = path.join(this.home, '.ssh/hosts', name);
    if (address) {
      fs.writeFileSync(file, `Host ${name}\n  HostName ${address}\n`, { mode: 0o600 });
    } else {
      fs.rmSync(file, { force: true });
    }
  }

  public enter(): string[] {
    const env = [
      `PATH=${this.home}/bin:${etcdBin()}:${SYSTEM_PATH}`,
      `HOME=${this.home}`,
      `KUBECONFIG=${this.kubeconfig}`,
    ];
    return [...this.hub.enter(), 'env', '-i', `--chdir=${this.home}`, ...env];
  }

  private configureSsh(): void {
    const folder = path.dirname(this.sshConfig);
    fs.mkdirSync(path.join(folder, 'hosts'), { recursive: true, mode: 0o700 });
    for (const key of [this.sshKey, this.hostKey]) {
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'lab', '-f', key]);
    }
    fs.writeFileSync(`${folder}/known_hosts`, `* ${fs.readFileSync(`${this.hostKey}.pub`)}`);
    // No `User`, which would win over an appended one: the operator is root already.
    // An absent host fails in 3 s, when ARP gives up. The timeout also counts a busy sshd's delay.
    const config = `Include ${folder}/hosts/*
IdentityFile ${this.sshKey}
IdentitiesOnly yes
StrictHostKeyChecking yes
UserKnownHostsFile ${folder}/known_hosts
GlobalKnownHostsFile /dev/null
KexAlgorithms curve25519-sha256
ConnectTimeout 15
`;
    fs.writeFileSync(this.sshConfig, config, { mode: 0o600 });
  }
}

function writeWrapper(file: string, command: string[]): void {
  fs.writeFileSync(file, `#!/bin/sh\nexec ${shellWords(command)} "$@"\n`, { mode: 0o755 });
}
