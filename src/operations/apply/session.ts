import { InputError, Refusal } from '../../core/errors';
import { Dialogue } from '../../core/io';
import { visible } from '../../core/text';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { Machine } from '../plan/actions/ssh';
import { Connections } from '../remote/connections';
import { survey, Survey, SurveyOptions } from '../remote/survey';
import { openSecrets } from '../render/source';
import { SecretsFile } from '../secrets/secrets-file';
import { Locks } from './locks';
import { Log } from './log';
import { NOTHING_CHANGED, requireOurs } from './refuse';

/** What `apply` and `restore` have in common. */
export interface SessionOptions {
  readonly secrets: string;
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly breakLock?: boolean;
  readonly parallel: number;
  /** Seconds that something which restarted may take to be healthy. */
  readonly timeout: number;
  readonly settle: number;
  readonly drainTimeout?: number;
  readonly drainForce?: boolean;
  readonly drainGracePeriod?: number;
}

/** One run of a command that changes hosts. */
export class Session {
  public static async during(
    cluster: ClusterFolder,
    options: SessionOptions,
    dialogue: Dialogue,
    work: (session: Session) => Promise<void>,
  ): Promise<void> {
    if (!options.yes && !options.dryRun && (!dialogue.confirm || options.secrets === '-')) {
      throw new InputError(
        'there is no terminal to ask on. Review the plan with --dry-run, and then add --yes.',
      );
    }
    const secrets = (await openSecrets(options.secrets, dialogue, { decrypts: true }))(
      cluster.record.name,
    );
    await Connections.during(async (connections) => {
      const session = new Session(connections, secrets, options, dialogue);
      try {
        await work(session);
      } finally {
        await session.locks.release();
      }
    });
  }

  public readonly locks: Locks;
  public readonly log: Log;

  private constructor(
    public readonly connections: Connections,
    public readonly secrets: SecretsFile,
    public readonly options: SessionOptions,
    private readonly dialogue: Dialogue,
  ) {
    this.locks = new Locks(connections);
    this.log = new Log(secrets);
  }

  public say(...lines: string[]): void {
    this.dialogue.say(lines.flatMap((line) => line.split('\n')).map(visible));
  }

  /** Locks the hosts and looks at them. It refuses if one is a stranger. */
  public async survey(cluster: ClusterFolder, options: SurveyOptions): Promise<Survey> {
    const { dryRun, breakLock = false } = this.options;
    const lock = dryRun ? undefined : (machines: Machine[]) => this.locks.take(machines, breakLock);
    return requireOurs(
      await survey(this.connections, cluster, { ...options, secrets: this.secrets, lock }),
    );
  }

  /** Whether to go on. Being told no is a refusal. */
  public async confirm(question: string): Promise<boolean> {
    const { dryRun, yes } = this.options;
    if (!dryRun && !yes && !(await this.dialogue.confirm?.(question))) {
      throw new Refusal(`you did not answer yes. ${NOTHING_CHANGED}`);
    }
    return !dryRun;
  }
}
