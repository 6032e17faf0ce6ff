import { setTimeout as sleep } from 'node:timers/promises';
import { mapConcurrently } from '../../core/concurrency';
import { Refusal } from '../../core/errors';
import { visible } from '../../core/text';
import { Host } from '../../model/host';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { Action, filesSentBy } from '../plan/actions/action';
import { toBash, usesKubectl } from '../plan/actions/bash';
import { STAYS_OFF } from '../plan/actions/identity';
import { indented, machineOf, Workspace } from '../plan/actions/ssh';
import { RenderedHosts, scriptThatWrites } from '../remote/rendered';
import { Session } from './session';
import { runInBash } from './shell';
import { batchesOf, has, Step, Task } from './step';

/** These end only when something is healthy, so that `--timeout` is what makes them fail. */
const WAITS: Action['type'][] = [
  'wait-for-api-server',
  'wait-for-url',
  'wait-for-node',
  'wait-for-etcd',
  'wait-for-leader',
  'reconfigure-kubelet',
  'replace-static-pod',
  'move-kubeconfigs',
];
const RESTARTS: string[] = [
  'restart-pod',
  'reconfigure-kubelet',
  'replace-static-pod',
  'move-kubeconfigs',
];
const USES_API_ON_HOST: Action['type'][] = [
  'run-init-phase',
  'kubeadm-upgrade',
  'publish-endpoint',
  'sync-pool-tokens',
];
/** How the API fails while one of its servers restarts, or a node has just come back. kubeadm's CreateJob check allows a pod only 15 seconds. */
const TRANSIENT_ERROR =
  /connection (to the server .* was )?refused|connection reset|\bEOF\b|i\/o timeout|TLS handshake timeout|etcdserver: (leader changed|request timed out)|not ready|NotReady|apiserver is shutting down|ERROR CreateJob/;
const RETRIES = 6;
const RETRY_MS = 5000;
const REMINDER_MS = 30_000;
/** A short `--timeout` must not cut a rollback short too. */
const UNDO_SECONDS = 300;

/** Runs steps in order, and says how far it is. */
export class Runner {
  private readonly workspace: Workspace;

  constructor(
    private readonly session: Session,
    private readonly rendered: RenderedHosts,
    kubectlOn: Host,
    /** What to run after a failure. */
    private readonly advice: string,
  ) {
    const { drainTimeout, drainForce, drainGracePeriod } = session.options;
    const drainFlags = [
      ...(drainTimeout === undefined ? [] : [`--timeout=${drainTimeout}s`]),
      ...(drainGracePeriod === undefined ? [] : [`--grace-period=${drainGracePeriod}`]),
      ...(drainForce ? ['--force'] : []),
    ];
    this.workspace = {
      cluster: session.secrets.cluster,
      dist: '',
      secrets: '',
      kubectlOn: machineOf(kubectlOn),
      inMemory: true,
      drainFlags,
    };
  }

  public async run(steps: readonly Step[]): Promise<void> {
    const numbers = new Map(steps.map((step, index) => [step, `${index + 1}/${steps.length}`]));
    for (const batch of batchesOf(steps)) {
      const limit = batch[0].isConcurrent ? batch.length : this.session.options.parallel;
      await mapConcurrently(batch, limit, (step) =>
        this.runStep(step, `[${numbers.get(step)}]${step.host === null ? '' : ` ${step.host}:`}`),
      );
    }
  }

  private async runStep(step: Step, label: string): Promise<void> {
    const { session } = this;
    const start = Date.now();
    session.say(`${label} ${step.title}`);
    session.log.write(label, step.title);
    for (const [index, action] of step.actions.entries()) {
      await session.locks.renew();
      try {
        await this.runAction(action, label, session.options.timeout);
      } catch (error) {
        const what = action.type === 'task' ? action.name : action.type.replaceAll('-', ' ');
        const why = [
          (error as Error).message,
          ...(await this.podLogTail(step.actions.slice(0, index + 1))),
        ];
        session.log.write(label, `failed to ${what}: ${why.join('\n')}`);
        const lines = [
          `stopped at ${label} ${step.title}. It failed at "${what}":`,
          indented([session.log.masked(why.join('\n'))]),
          ...(await this.cleanUp(step, index, label)),
          this.advice,
          `The log is ${session.log.path}`,
        ];
        throw new Refusal(
          lines
            .flatMap((line) => line.replaceAll('\t', '  ').split('\n'))
            .map(visible)
            .join('\n'),
        );
      }
    }
    session.say(`${label} done in ${Math.round((Date.now() - start) / 1000)} s`);
  }

  private async runAction(action: Action | Task, label: string, timeout: number): Promise<void> {
    const { session } = this;
    let last = '';
    const name = action.type === 'task' ? action.name : action.type;
    const onLine = (line: string): void => {
      session.log.write(label, line);
      last = line.trim() || last;
      if (line.includes(STAYS_OFF)) {
        session.say(`${label} warning: ${line}`);
      }
    };
    session.log.write(label, `> ${name}`);
    const reminder = setInterval(
      () => session.say(`${label} still at ${name}${last && `: ${session.log.masked(last)}`}`),
      REMINDER_MS,
    );
    try {
      for (let attempt = 0; ; attempt++) {
        try {
          return await this.runOnce(action, onLine, timeout);
        } catch (error) {
          if (
            attempt === RETRIES ||
            !needsApi(action) ||
            !TRANSIENT_ERROR.test((error as Error).message)
          ) {
            throw error;
          }
          await sleep(RETRY_MS);
        }
      }
    } finally {
      clearInterval(reminder);
    }
  }

  private async runOnce(
    action: Action | Task,
    onLine: (line: string) => void,
    timeout: number,
  ): Promise<void> {
    if (action.type === 'task') {
      return void (await action.run());
    }
    const sent = filesSentBy(action);
    const files = 'on' in action && sent ? this.rendered.filesOf(action.on.host) : [];
    await runInBash(this.session.connections, toBash([action], this.workspace), {
      input:
        sent &&
        scriptThatWrites(
          files.filter(({ path }) => sent === 'all' || sent.some((file) => file.path === path)),
        ),
      seconds: WAITS.includes(action.type) ? timeout : undefined,
      onLine,
    });
  }

  /** Why a pod does not come back is in its own log. */
  private async podLogTail(begun: Step['actions']): Promise<string[]> {
    const restart = begun.at(-2);
    if (restart?.type !== 'restart-pod') {
      return [];
    }
    const newest = `ls -t /var/log/pods/${SYSTEM_NAMESPACE}_${restart.pod}-*/*/*.log | head -n 1`;
    const words = await this.session.connections
      .run(restart.on, `tail -n 3 "$(${newest})" | cut -d' ' -f4- | cut -c-400`)
      .catch(() => '');
    return words === '' ? [] : [`${restart.pod} last said:`, words.trimEnd()];
  }

  /** Leaves the host serving, where that is safe, and says what became of it. */
  private async cleanUp(step: Step, failed: number, label: string): Promise<string[]> {
    const begun = step.actions.slice(0, failed + 1);
    const action = step.actions[failed];
    const undo = async (actions: readonly Action[], success: string): Promise<string[]> => {
      try {
        for (const each of actions) {
          await this.runAction(each, label, Math.max(this.session.options.timeout, UNDO_SECONDS));
        }
        return [success];
      } catch (error) {
        return [
          `Undoing that failed too:`,
          indented([this.session.log.masked((error as Error).message)]),
        ];
      }
    };
    if (action.type === 'drain') {
      const hint =
        'A disruption budget or a pod without a controller can block a drain: see --drain-timeout and --drain-force.';
      return undo([{ type: 'uncordon', on: action.on }], `${step.host} takes pods again. ${hint}`);
    }
    const hasRestarted =
      begun.some(({ type }) => RESTARTS.includes(type)) &&
      !begun.some(({ type }) => type === 'accept-files');
    if (!hasRestarted || !has(step, 'save-files')) {
      return [];
    }
    return step.undo
      ? undo(
          step.undo,
          `${step.host} was rolled back: it has its earlier files, and runs with them.`,
        )
      : [
          `${step.host} was not rolled back, since its earlier files do not fit the cluster's new version or key.`,
        ];
  }
}

function needsApi(action: Action | Task): boolean {
  return (
    action.type === 'task' ||
    (!WAITS.includes(action.type) &&
      (usesKubectl(action) || USES_API_ON_HOST.includes(action.type)))
  );
}
