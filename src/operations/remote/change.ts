// What it takes to bring the surveyed machines to the wanted folder. Where `plan` pairs the hosts
// of two folders, this starts each machine from the folder that it is at.
import { getOrAdd, unique } from '../../core/collections';
import { compareVersions, Version } from '../../core/version';
import { Member } from '../../model/etcd-member';
import { Host } from '../../model/host';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { folderId } from '../../model/load/folder-id';
import { machineOf } from '../plan/actions/ssh';
import { PlanSettings, Refused } from '../plan/cluster-plan';
import { EncryptionChange } from '../plan/encryption';
import { HostChanges, hostChangesOf } from '../plan/host-changes';
import { refusalsOf, settingRefusalsOf } from '../plan/refusals';
import { isSameMachine, Membership, RetainedHost, Transition } from '../plan/transition';
import { placeOf } from './connections';
import { currentFolderOf, hostIn, StartingPoint, startingPointOf } from './starting-point';
import { Found, Survey } from './survey';

/** No secrets file is named in a command, and the hosts change before the merge. */
export const APPLY_SETTINGS: PlanSettings = {
  secrets: '',
  replace: new Set(),
  settleSeconds: 0,
  applyFirst: true,
};

interface ChangeOptions {
  readonly from?: ClusterFolder;
  readonly replace: ReadonlySet<string>;
  readonly settleSeconds: number;
  readonly overwriteDrift?: boolean;
  readonly adopts?: boolean;
  /** The checksums of a host's files with their secrets. */
  readonly renderedOf?: (host: Host) => ReadonlyMap<string, string>;
}

/** A machine that stays in the cluster. */
export interface Staying {
  readonly found: Found;
  readonly start: StartingPoint;
}

export class LiveChange implements Membership {
  public readonly leaving: Host[] = [];
  public readonly joining: Host[] = [];
  public readonly retained: RetainedHost[] = [];
  public readonly staying: Staying[] = [];
  /** The machines that this run leaves as they are, and why. */
  public readonly skipped: { host: Host; reason: string }[] = [];
  /** From the cluster's folder, and then from those of unfinished runs. */
  public readonly transitions: Transition[];
  public readonly hostChanges: HostChanges[];
  public readonly current: ClusterFolder;
  private readonly byFolder = new Map<string, Transition>();

  constructor(
    public readonly survey: Survey,
    private readonly options: ChangeOptions,
  ) {
    const { cluster, store } = survey;
    this.current = currentFolderOf(survey, options.from);
    const earlier = [
      this.current,
      ...store.started.filter((each) => folderId(each) !== folderId(cluster)),
    ];
    survey.machines.forEach((found) => this.place(found));
    this.placeUnsurveyed(earlier);
    // The first control plane runs kubectl, and the first member is asked for a snapshot.
    const healthRank = (host: Host): number =>
      Number(isHealthy(survey.machines.find((found) => found.host === host)));
    this.retained.sort((a, b) => healthRank(b.after) - healthRank(a.after));
    this.transitions = unique(earlier.map((folder) => this.transitionFrom(folder)));
    // One that is down is repaired first, since the others restart only while all the rest are up.
    const order = this.transitions[0].upgrade
      ? this.retained
      : [...this.retained].sort((a, b) => healthRank(a.after) - healthRank(b.after));
    const starts = new Map(this.staying.map(({ found, start }) => [found.host, start]));
    this.hostChanges = order.flatMap(({ after }) => this.changesOf(after, starts.get(after)));
  }

  /** The main transition answers for who comes and goes. The others answer for their own settings. */
  public get refusals(): Refused[] {
    const [main, ...others] = this.transitions;
    const reached = new Set(
      this.survey.machines.flatMap(({ facts }) => [
        facts?.record?.folder,
        ...(facts?.record?.targets ?? []),
      ]),
    );
    const unfinished = others.filter(({ oldFolder }) => reached.has(folderId(oldFolder)));
    const { retained, joining } = this;
    const leaving = this.leaving.filter(
      (host) => host.role !== main.memberRole || this.mayVote(host),
    );
    const all = [
      ...refusalsOf(
        new Transition(main.oldFolder, main.newFolder, main.settings, {
          retained,
          joining,
          leaving,
        }),
      ),
      ...unfinished.flatMap(settingRefusalsOf),
      ...[main, ...unfinished].flatMap((each) => new EncryptionChange(each).refusals),
    ];
    const distinct = [...new Map(all.map((refusal) => [refusal.reason, refusal])).values()];
    return distinct.filter(({ id }) => id !== 'downgrade' || this.runsNewerVersion);
  }

  /** A member that an unfinished run never got as far as promoting costs no quorum when it goes. */
  private mayVote(host: Host): boolean {
    const members = this.survey.machines.find(({ facts }) => facts?.etcd?.members.length)?.facts
      ?.etcd?.members;
    const { name } = new Member(this.current.model, host);
    return (
      this.current.model.hosts.has(host.name) ||
      (members?.some((each) => each.name === name && !each.isLearner) ?? true)
    );
  }

  /** A worker that has missed two minors cannot be caught up, and must not hold the others back. */
  private isOutOfReach({ role }: Host, { folder }: StartingPoint): boolean {
    const [own, wanted] = [folder, this.survey.cluster].map(
      ({ model }) => model.version as Version,
    );
    const isAtClusterFolder = [this.current, ...this.survey.store.started].some(
      (each) => folderId(each) === folderId(folder),
    );
    return (
      (role === 'worker' || role === 'pool') &&
      !isAtClusterFolder &&
      (wanted.minor > own.minor + 1 || compareVersions(own, wanted) > 0)
    );
  }

  /** An upgrade that was begun, and moved nothing, can still be called off. */
  private get runsNewerVersion(): boolean {
    const wanted = this.survey.cluster.model.version as Version;
    return this.survey.machines
      .flatMap(({ facts, standing }) =>
        facts && standing === 'member'
          ? [...facts.podVersions, facts.kubeletVersion ?? wanted]
          : [],
      )
      .some((version) => compareVersions(version, wanted) > 0);
  }

  private place(found: Found): void {
    const { host, standing, facts, problem = '' } = found;
    const { cluster } = this.survey;
    const old = hostIn(this.current, host);
    const isReplaced = this.options.replace.has(host.name);
    if (host.machine && standing === 'member' && !facts?.record && !this.options.adopts) {
      this.skipped.push({ host, reason: 'It has no record. To take it over, add --adopt.' });
    } else if (standing === 'member' || hasJoinedAtAnotherFolder(found, cluster)) {
      this.placeMember(found, isReplaced);
    } else if (host.machine) {
      this.skipped.push({
        host,
        reason:
          problem ||
          `${placeOf(machineOf(host))} is a Node, and its machine is blank. Delete the Node.`,
      });
    } else if (facts && standing !== 'stranger') {
      const earlier = this.current.model.hosts.get(host.name);
      const isSuperseded = standing === 'blank' && earlier && !isSameMachine(earlier, host);
      this.leaving.push(...(isSuperseded ? [earlier] : isReplaced ? [old ?? host] : []));
      this.joining.push(host);
    } else {
      this.skipped.push({ host, reason: problem });
      // The steps must still count it: it has a vote, or the load balancer needs it.
      this.retained.push(...(old && host.role !== 'worker' ? [{ before: old, after: host }] : []));
    }
  }

  private placeMember(found: Found, isReplaced: boolean): void {
    const { host, facts } = found;
    const { from, renderedOf } = this.options;
    const isWanted = this.survey.cluster.model.hosts.has(host.name);
    const start = startingPointOf(
      found,
      this.survey,
      { current: this.current, from },
      isWanted ? renderedOf?.(host) : undefined,
    );
    if (!isWanted || isReplaced || (start && !host.machine && !isSameMachine(start.before, host))) {
      this.leaving.push(start?.before ?? host);
      this.joining.push(...(isWanted ? [host] : []));
    } else if (start && this.isOutOfReach(host, start)) {
      const how = host.machine
        ? 'Drain it, and delete the machine and its Node.'
        : `Add --replace ${host.name}.`;
      this.skipped.push({
        host,
        reason: `It runs ${start.folder.model.version?.text}, from which no upgrade leads here. ${how}`,
      });
    } else if (start) {
      this.staying.push({ found, start });
      this.retained.push({ before: start.before, after: host });
    } else {
      const reason = `${placeOf(machineOf(host))} runs ${facts?.kubeletVersion?.text}, and no known folder describes it so. Name the one that it was made from with --from, or replace the machine.`;
      this.skipped.push({ host, reason });
    }
  }

  private placeUnsurveyed(earlier: readonly ClusterFolder[]): void {
    const { model } = this.survey.cluster;
    const gone = new Map(
      earlier
        .flatMap((folder) => [...folder.model.hosts])
        .filter(([name]) => !model.hosts.has(name)),
    );
    this.leaving.push(...[...gone.values()].filter(({ role }) => role && role !== 'pool'));
    this.joining.push(
      ...model.hostsWithRole('pool').filter(({ name }) => !this.current.model.hosts.has(name)),
    );
  }

  private transitionFrom(folder: ClusterFolder): Transition {
    const { replace, settleSeconds } = this.options;
    const settings = { ...APPLY_SETTINGS, replace, settleSeconds };
    return getOrAdd(
      this.byFolder,
      folderId(folder),
      () => new Transition(folder, this.survey.cluster, settings, this),
    );
  }

  /** Of an unfinished run, any part may have happened. So the host comes from there, and then from its own folder. */
  private changesOf(after: Host, start: StartingPoint | undefined): HostChanges[] {
    const stale = [
      ...(start?.stale ?? []),
      ...(start && this.options.overwriteDrift ? start.drifted : []),
    ];
    return [...(start?.unfinished ?? []), start?.folder ?? this.current].map((folder, index) =>
      hostChangesOf(this.transitionFrom(folder), {
        before: hostIn(folder, after) as Host,
        after,
        stale: new Set(index === 0 ? stale : []),
      }),
    );
  }
}

export function isHealthy(found: Found | undefined): boolean {
  const facts = found?.facts;
  return (
    !!facts &&
    (found.host.role !== 'control-plane' || facts.isApiReady) &&
    facts.etcd?.hasLeader !== false
  );
}

/** Its script would not join again, so the new settings must reach it as a change. */
export function hasJoinedAtAnotherFolder(
  { standing, facts }: Found,
  cluster: ClusterFolder,
): boolean {
  return (
    standing === 'joining' &&
    !!facts?.isKubeadmDone &&
    facts.record?.targets.at(-1) !== folderId(cluster)
  );
}
