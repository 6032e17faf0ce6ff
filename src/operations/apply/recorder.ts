import { posix } from 'node:path';
import { unique } from '../../core/collections';
import { shellWord, shellWords } from '../../core/shell';
import { Host } from '../../model/host';
import { HOST_PATH } from '../../model/host-paths';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { folderId } from '../../model/load/folder-id';
import { machineOf, nameOf } from '../plan/actions/ssh';
import { Staying } from '../remote/change';
import { Connections } from '../remote/connections';
import { recordedFiles } from '../remote/drift';
import { Facts } from '../remote/facts';
import {
  EMPTY_RECORD,
  MachineRecord,
  machineRecordText,
  parseChecksums,
  storeInput,
} from '../remote/machine-record';
import { has, pathsChangedBy, pathsGeneratedBy, Step, task, Task } from './step';

/** Keeps each machine's record true through a run, so that the next can start from it wherever this one stops. */
export class Recorder {
  private readonly records = new Map<string, MachineRecord>();
  private readonly drifted = new Map<string, string[]>();
  private readonly target: string;

  constructor(
    private readonly connections: Connections,
    private readonly cluster: ClusterFolder,
    private readonly staying: readonly Staying[] = [],
    private readonly overwritesDrift: boolean = false,
  ) {
    this.target = folderId(cluster);
    for (const { found, start } of staying) {
      const { memory = EMPTY_RECORD, checksums } = found.facts as Facts;
      const source = (path: string): ReadonlyMap<string, string> =>
        start.drifted.includes(path) ? memory.files : checksums;
      this.drifted.set(nameOf(found.host), start.drifted);
      this.records.set(nameOf(found.host), {
        ...memory,
        folder: folderId(start.folder),
        writing: unique([...memory.writing, ...start.stale]),
        files: picked(recordedFiles(start.folder.model, start.before), source),
      });
    }
  }

  /** The machines whose record does not yet say that they are at the wanted folder. */
  public get behind(): Host[] {
    return this.staying
      .filter(({ found: { host, facts } }) => {
        const [stored, kept] = [facts?.memory, this.records.get(nameOf(host)) as MachineRecord];
        const isAtTarget = (record?: MachineRecord): boolean =>
          record?.folder === this.target && record.targets.length + record.writing.length === 0;
        const isCurrent =
          isAtTarget(stored) &&
          stored?.cluster === this.cluster.record.name &&
          [...kept.files].every(([path, sum]) => stored.files.get(path) === sum);
        return !this.finished.has(nameOf(host)) && !(isCurrent && isAtTarget(kept));
      })
      .map(({ found }) => found.host);
  }

  private readonly finished = new Set<string>();

  /** The steps, each marking its host first. A host's last also records that it has arrived. */
  public around(steps: readonly Step[]): Step[] {
    const lastOf = new Map(
      steps.flatMap((step) => (step.subject ? [[step.subject.host, step]] : [])),
    );
    const arrivals = new Map(
      steps.flatMap((step) =>
        step.subject && ['join', 'update'].includes(step.subject.effect)
          ? [[step.subject.host, step]]
          : [],
      ),
    );
    return steps.map((step) => {
      const { host, effect } = step.subject ?? {};
      if (!host || effect === 'leave') {
        return step;
      }
      const actions = [...step.actions];
      // The record comes before the uncordon, so that a node which takes pods again is not drained again.
      const end = actions.findIndex(({ type }) => type === 'uncordon' || type === 'sleep');
      const hasArrived =
        arrivals.get(host) === step ||
        (effect === 'prepare' && lastOf.get(host) === step && this.hasArrivedBefore(steps, step));
      actions.splice(
        end === -1 ? actions.length : end,
        0,
        ...(hasArrived
          ? [this.finish(host)]
          : has(step, 'kubeadm-upgrade')
            ? [this.amend(host, { upgraded: this.target })]
            : []),
      );
      actions.splice(
        actions[0].type === 'require-vacant' ? 1 : 0,
        0,
        effect === 'join' ? this.beginAfresh(host) : this.begin(host, step),
      );
      return { ...step, actions };
    });
  }

  /** For a machine that is at no folder yet. */
  public beginAfresh(host: Host, more: Partial<MachineRecord> = {}): Task {
    return task('write the record', () =>
      this.write(host, { ...EMPTY_RECORD, targets: [this.target], ...more }),
    );
  }

  public amend(host: Host, more: Partial<MachineRecord>): Task {
    return task('write the record', () => this.write(host, { ...this.recordOf(host), ...more }));
  }

  public finish(host: Host): Task {
    return task('write the record', async () => {
      const paths = recordedFiles(this.cluster.model, host);
      const { sums } = await this.connections.ask(machineOf(host), {
        sums: `sha256sum /dev/null ${shellWords(paths)}`,
      });
      const [{ files, reboot, renewing }, actual] = [this.recordOf(host), parseChecksums(sums)];
      const left = this.overwritesDrift ? [] : (this.drifted.get(nameOf(host)) ?? []);
      await this.write(host, {
        ...EMPTY_RECORD,
        folder: this.target,
        reboot,
        renewing,
        files: picked(paths, (path) => (left.includes(path) ? files : actual)),
      });
      this.finished.add(nameOf(host));
    });
  }

  private hasArrivedBefore(steps: readonly Step[], step: Step): boolean {
    return steps
      .slice(0, steps.indexOf(step))
      .some(({ subject }) => subject?.host === step.subject?.host && subject?.effect === 'update');
  }

  private begin(host: Host, step: Step): Task {
    const paths = pathsChangedBy(step);
    const replaced = [...paths, ...pathsGeneratedBy(step)];
    return task('write the record', async () => {
      const record = this.recordOf(host);
      const overwritten = (this.drifted.get(nameOf(host)) ?? []).filter(
        (path) => replaced.includes(path) && !record.writing.includes(path),
      );
      const lines = [
        // Copies that no unfinished run made are of an older state than the present one.
        ...(record.targets.length === 0 ? [`rm -rf ${HOST_PATH.undo}`] : []),
        ...overwritten.map(
          (path) =>
            `if [ -e ${shellWord(path)} ]; then (umask 077; mkdir -p ${shellWord(posix.dirname(HOST_PATH.overwritten + path))}); cp -a --backup=numbered ${shellWords([path, HOST_PATH.overwritten + path])}; fi`,
        ),
      ];
      await this.connections.run(machineOf(host), ['set -e', ...lines].join('\n'));
      this.finished.delete(nameOf(host));
      await this.write(host, {
        ...record,
        targets: unique([...record.targets, this.target]),
        writing: unique([...record.writing, ...paths]),
      });
    });
  }

  private recordOf(host: Host): MachineRecord {
    return this.records.get(nameOf(host)) ?? EMPTY_RECORD;
  }

  private async write(host: Host, record: MachineRecord): Promise<void> {
    const text = machineRecordText({
      ...record,
      cluster: this.cluster.record.name,
      host: host.name,
    });
    await this.connections.run(
      machineOf(host),
      storeInput(HOST_PATH.record, Buffer.byteLength(text)),
      text,
    );
    this.records.set(nameOf(host), record);
  }
}

function picked(
  paths: readonly string[],
  source: (path: string) => ReadonlyMap<string, string>,
): Map<string, string> {
  return new Map(
    paths.flatMap((path) =>
      source(path).has(path) ? [[path, source(path).get(path) as string]] : [],
    ),
  );
}
