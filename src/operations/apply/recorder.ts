import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../core/collections';
import { mapConcurrently } from '../../core/concurrency';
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
import { HOSTS_AT_ONCE } from '../remote/survey';
import { has, pathsChangedBy, pathsGeneratedBy, Step, task, Task } from './step';

/** Keeps each machine's record true through a run, so that the next can start from it wherever this one stops. */
export class Recorder {
  private readonly records = new Map<string, MachineRecord>();
  private readonly drifted = new Map<string, string[]>();
  private readonly outdated = new Set<Host>();
  private readonly target: string;

  constructor(
    private readonly connections: Connections,
    private readonly cluster: ClusterFolder,
    staying: readonly Staying[] = [],
    private readonly overwritesDrift: boolean = false,
  ) {
    this.target = folderId(cluster);
    for (const { found, start } of staying) {
      const { record = EMPTY_RECORD, checksums } = found.facts as Facts;
      const source = (path: string): ReadonlyMap<string, string> =>
        start.drifted.includes(path) ? record.files : checksums;
      this.drifted.set(nameOf(found.host), start.drifted);
      const completed = {
        ...record,
        folder: folderId(start.folder),
        writing: unique([...record.writing, ...start.stale]),
        files: pickChecksums(recordedFiles(start.folder.model, start.before), source),
      };
      this.records.set(nameOf(found.host), completed);
      const atRest = {
        ...completed,
        cluster: cluster.record.name,
        folder: this.target,
        targets: [],
        writing: [],
      };
      if (start.stale.length > 0 || !isDeepStrictEqual(record, atRest)) {
        this.outdated.add(found.host);
      }
    }
  }

  /** Whether every machine's record says that it is at the wanted folder. */
  public get isUpToDate(): boolean {
    return this.outdated.size === 0;
  }

  /** After the last step, for the machines that had none, or that only helped another. */
  public async finishTheRest(): Promise<void> {
    await mapConcurrently([...this.outdated], HOSTS_AT_ONCE, (host) => this.finish(host).run());
  }

  /** The steps, each marking its host first. A host's last also records that it has arrived. */
  public around(steps: readonly Step[]): Step[] {
    const lastChange = new Map(
      steps.flatMap((step) =>
        step.subject?.effect === 'join' || step.subject?.effect === 'update'
          ? [[step.subject.host, step]]
          : [],
      ),
    );
    const arrived = new Set<Host>();
    return steps.map((step) => {
      const { host, effect } = step.subject ?? {};
      if (!host || effect === 'leave') {
        return step;
      }
      if (lastChange.get(host) === step) {
        arrived.add(host);
      }
      const upgraded = has(step, 'kubeadm-upgrade')
        ? [this.amend(host, { upgraded: this.target })]
        : [];
      // A stranger gets no record. And it comes before the uncordon, so that no node is drained twice.
      const checks = step.actions.filter(({ type }) => type === 'require-vacant');
      const afterwards = step.actions.filter(({ type }) => type === 'uncordon' || type === 'sleep');
      const actions = [
        ...checks,
        effect === 'join' ? this.beginAfresh(host) : this.begin(host, step),
        ...step.actions.filter(
          (action) => !checks.includes(action) && !afterwards.includes(action),
        ),
        ...(arrived.has(host) ? [this.finish(host)] : upgraded),
        ...afterwards,
      ];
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
        files: pickChecksums(paths, (path) => (left.includes(path) ? files : actual)),
      });
      this.outdated.delete(host);
    });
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
        ...overwritten.map(backUpCommand),
      ];
      await this.connections.run(machineOf(host), ['set -e', ...lines].join('\n'));
      this.outdated.add(host);
      await this.write(host, {
        ...record,
        targets: unique([...record.targets, this.target]),
        writing: unique([...record.writing, ...paths, ...overwritten]),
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

function backUpCommand(path: string): string {
  const [file, copy] = [path, HOST_PATH.overwritten + path].map(shellWord);
  return `[ ! -e ${file} ] || { (umask 077; mkdir -p "$(dirname ${copy})") && cp -a --backup=numbered ${file} ${copy}; }`;
}

function pickChecksums(
  paths: readonly string[],
  source: (path: string) => ReadonlyMap<string, string>,
): Map<string, string> {
  return new Map(
    paths.flatMap((path) => {
      const checksum = source(path).get(path);
      return checksum === undefined ? [] : [[path, checksum]];
    }),
  );
}
