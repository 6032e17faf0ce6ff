import { ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { Readable } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { InputError, Refusal } from '../../core/errors';
import { asRoot, sshDestination } from '../../model/login';
import { Machine } from '../plan/actions/ssh';

/** ssh did not get as far as running a command as root. */
export class LoginError extends InputError {
  constructor(
    message: string,
    /** Nothing answered, as opposed to something that did and turned us away. */
    public readonly isUnreachable: boolean,
  ) {
    super(message);
  }
}

const SSH_FAILED = 255;

/** The system's ssh, with one shared connection for each host. */
export class Connections {
  /** Under /tmp, since the path of a socket must be short. */
  public readonly folder = fs.mkdtempSync('/tmp/cdk8s-kubeadm-');
  /** Nobody is there to answer a prompt while many hosts are asked at once. */
  public readonly options = [
    'BatchMode=yes',
    'ConnectTimeout=10',
    'ServerAliveInterval=10',
    'ControlMaster=auto',
    'ControlPersist=60',
    `ControlPath=${this.folder}/%C`,
  ].flatMap((option) => ['-o', option]);

  /** Gives `work` connections that are closed afterwards, also when the process exits early. */
  public static async during<T>(work: (connections: Connections) => Promise<T>): Promise<T> {
    if (spawnSync('ssh', ['-V']).error) {
      throw new InputError('there is no ssh on PATH. Install the OpenSSH client.');
    }
    const connections = new Connections();
    const close = (): void => connections.close();
    process.once('exit', close);
    try {
      return await work(connections);
    } finally {
      process.off('exit', close);
      close();
    }
  }

  public start({ login, host, named }: Machine, script: string): ChildProcessWithoutNullStreams {
    const destination = sshDestination(login, named?.address ?? host);
    const child = spawn('ssh', [...this.options, '-T', ...destination, asRoot(login, script)]);
    // The exit status says why it stopped reading.
    child.stdin.on('error', () => {});
    return child;
  }

  /** Runs a script of sh as root, and gives what it printed. Only `input` may hold secrets. */
  public async run(
    on: Machine,
    script: string,
    input: string | Buffer | Readable = '',
  ): Promise<string> {
    const child = this.start(on, script);
    if (input instanceof Readable) {
      input.pipe(child.stdin);
    } else {
      child.stdin.end(input);
    }
    const [output, errors, [status]] = await Promise.all([
      textOf(child.stdout),
      textOf(child.stderr),
      once(child, 'close'),
    ]);
    if (status !== 0) {
      throw loginErrorOf(on, status, errors) ?? new Refusal(`${placeOf(on)}: ${lastLine(errors)}`);
    }
    return output;
  }

  /** What each command prints. One that fails gives what it had printed until then. */
  public async ask<Key extends string>(
    on: Machine,
    commands: Record<Key, string>,
  ): Promise<Record<Key, string>> {
    const entries = Object.entries<string>(commands);
    // A boundary sets the answers apart, also from what a login prints of its own.
    const boundary = randomUUID();
    const script = [
      'id -u | grep -qx 0 || { echo not root >&2; exit 1; }',
      ...entries.map(([, command]) => `printf ${boundary}; ( ${command}\n) </dev/null 2>/dev/null`),
      `printf ${boundary}\n`,
    ];
    const answers = (await this.run(on, 'sh', script.join('\n'))).split(boundary).slice(1, -1);
    if (answers.length !== entries.length) {
      throw new LoginError(
        `${placeOf(on)}: the login runs something other than the command that ssh gives it. Check hosts.ssh.user.`,
        false,
      );
    }
    return Object.fromEntries(entries.map(([key], index) => [key, answers[index]])) as Record<
      Key,
      string
    >;
  }

  private close(): void {
    for (const entry of fs.readdirSync(this.folder, { withFileTypes: true })) {
      if (entry.isSocket()) {
        spawnSync('ssh', ['-S', `${this.folder}/${entry.name}`, '-O', 'exit', 'host']);
      }
    }
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

export function placeOf({ host, named }: Machine): string {
  return named ? `${named.node} (${named.address})` : host;
}

export function loginErrorOf(
  on: Machine,
  status: number | null,
  errors: string,
): LoginError | undefined {
  const { user = 'root' } = on.login;
  const address = on.named?.address ?? on.host;
  const refused = (problem: string): LoginError =>
    new LoginError(`${placeOf(on)}: ${problem}`, false);
  if (
    /^(sudo: |.*sudo: (command )?not found|.* the sudoers file|Sorry, user)/m.test(
      errors.replace(/^sudo: unable to resolve.*/m, ''),
    )
  ) {
    return refused(
      `${user} cannot use sudo without a password (${lastLine(errors)}). Give that user NOPASSWD in sudoers, or set hosts.ssh.user to another.`,
    );
  }
  if (lastLine(errors) === 'not root') {
    return refused(`${user} is not root there. Set hosts.ssh.sudo to true.`);
  }
  if (status !== SSH_FAILED) {
    return undefined;
  }
  if (errors.includes('HOST IDENTIFICATION HAS CHANGED')) {
    return refused(
      `its host key has changed, so another machine may have its address. If you replaced it, run "ssh-keygen -R ${address}", and log in once to accept the new key.`,
    );
  }
  if (errors.includes('Host key verification failed')) {
    return refused(
      'ssh does not know its host key. Log in once to accept it, or set StrictHostKeyChecking to accept-new in your ssh config.',
    );
  }
  if (errors.includes('Permission denied')) {
    return refused(
      `it does not let ${user} log in. Add your key to ssh-agent, or set hosts.ssh.user.`,
    );
  }
  return new LoginError(`${placeOf(on)} does not answer: ${lastLine(errors)}`, true);
}

function lastLine(text: string): string {
  return text.trim().split(/\r?\n/).at(-1) ?? '';
}
