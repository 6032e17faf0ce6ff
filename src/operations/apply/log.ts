import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { redact, redactorOf } from '../../core/redact';
import { SecretsFile } from '../secrets/secrets-file';

/** All that a run's commands print, without secrets. The file is made with the first line. */
export class Log {
  public readonly path: string;
  private readonly hideValues: (text: string) => string;

  constructor({ cluster, values, encryptionKeys }: SecretsFile) {
    const state = process.env.XDG_STATE_HOME || join(homedir(), '.local/state');
    const time = new Date().toISOString().replace(/\W/g, '');
    this.path = join(state, 'cdk8s-kubeadm', `${cluster}-${time}.log`);
    // Tokens and keys are known by their shape, but a user's value may look like anything.
    const lines = [...values.values(), ...encryptionKeys.values()].join('\n').split('\n');
    this.hideValues = redactorOf(lines.map((line) => line.trim()));
  }

  public masked(text: string): string {
    return redact(this.hideValues(text));
  }

  public write(source: string, line: string): void {
    fs.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    fs.appendFileSync(this.path, `${new Date().toISOString()} ${source} ${this.masked(line)}\n`, {
      mode: 0o600,
    });
  }
}
