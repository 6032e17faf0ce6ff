import { shellWord } from '../core/shell';

/** How ssh reaches a host. What is absent is left to the default: root, at the primary address. */
export interface Login {
  readonly user?: string;
  readonly port?: number;
  /** Whether commands run through `sudo`. */
  readonly sudo?: boolean;
  readonly address?: string;
}

/** The arguments that tell ssh where to go. */
export function sshDestination({ user = 'root', port }: Login, address: string): string[] {
  return [...(port === undefined ? [] : ['-p', `${port}`]), `${user}@${address}`];
}

/** A command for the login's shell that runs a script as root. sudo must never wait for a password. */
export function asRoot({ sudo }: Login, script: string): string {
  return sudo ? `sudo -n sh -c ${shellWord(script)}` : script;
}
