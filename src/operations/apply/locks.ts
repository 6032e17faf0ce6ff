import { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { hostname, userInfo } from 'node:os';
import { createInterface } from 'node:readline';
import { text as textOf } from 'node:stream/consumers';
import { Refusal } from '../../core/errors';
import { shellWord } from '../../core/shell';
import { HOST_PATH } from '../../model/host-paths';
import { RENEWAL } from '../../model/renewal';
import { Machine } from '../plan/actions/ssh';
import { Connections, LoginError, loginErrorOf, placeOf } from '../remote/connections';

const { lock: LOCK, busy: BUSY } = HOST_PATH;
const ANSWER = /^cdk8s-kubeadm-lock (taken|held) ?(.*)/;

/**
 * One writer at a time. Each lock is a `flock` that a command holds on the host until its
 * connection ends, so a run that is killed leaves none behind. The file has its holder's process
 * id and its owner.
 */
export class Locks {
  private readonly owner = `${userInfo().username}@${hostname()} (process ${process.pid}) since ${new Date().toISOString()}`;
  private readonly holders = new Map<string, { on: Machine; ssh: ChildProcess }>();

  constructor(private readonly connections: Connections) {}

  /** In turn, so that of two runs one gets the first lock and with it all. */
  public async take(machines: readonly Machine[], breaks: boolean): Promise<void> {
    const breaking = `flock -n 9 || { kill "$(cut -d' ' -f1 ${LOCK})"; flock -w 10 9; }`;
    for (const on of machines.filter(({ host }) => !this.holders.has(host))) {
      await this.hold(on, breaks ? breaking : 'flock -n 9');
    }
  }

  /** Retakes the locks that a reboot or a broken connection ended. Only the renewal timer may have held one since. */
  public async renew(): Promise<void> {
    const isOurs = `{ [ ! -s ${LOCK} ] || grep -qF -e ${shellWord(this.owner)} -e ${RENEWAL.owner} ${LOCK}; }`;
    for (const { on, ssh } of [...this.holders.values()]) {
      if (!isRunning(ssh)) {
        this.holders.delete(on.host);
        await this.hold(on, `${isOurs} && flock -w 60 9`).catch((error) => {
          if (!(error instanceof LoginError)) {
            throw error;
          }
        });
      }
    }
  }

  public async release(): Promise<void> {
    const running = [...this.holders.values()].map(({ ssh }) => ssh).filter(isRunning);
    running.forEach((ssh) => ssh.stdin?.end());
    await Promise.all(running.map((ssh) => once(ssh, 'exit')));
  }

  private async hold(on: Machine, acquire: string): Promise<void> {
    const ssh = this.connections.start(
      on,
      [
        `exec 9>>${LOCK}`,
        `${acquire} || { echo "cdk8s-kubeadm-lock held $(cut -d' ' -f2- ${LOCK})"; exit; }`,
        `echo $$ ${shellWord(this.owner)} >${LOCK}`,
        // What a killed run had begun there ends first.
        `[ ! -e ${BUSY} ] || flock ${BUSY} true`,
        'echo cdk8s-kubeadm-lock taken; exec cat >/dev/null',
      ].join('\n'),
    );
    const ended = Promise.all([once(ssh, 'exit'), textOf(ssh.stderr)]);
    for await (const line of createInterface({ input: ssh.stdout })) {
      const [, outcome, owner] = ANSWER.exec(line) ?? [];
      if (outcome === 'taken') {
        this.holders.set(on.host, { on, ssh });
        return;
      }
      if (outcome === 'held') {
        throw new Refusal(
          `${placeOf(on)} is locked by ${owner}. Wait for that run to end. If it hangs, add --break-lock.`,
        );
      }
    }
    const [[status], errors] = await ended;
    throw (
      loginErrorOf(on, status, errors) ??
      new Refusal(`${placeOf(on)} could not be locked: ${errors.trim()}`)
    );
  }
}

function isRunning({ exitCode, signalCode }: ChildProcess): boolean {
  return exitCode === null && signalCode === null;
}
