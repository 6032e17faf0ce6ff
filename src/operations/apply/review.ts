import { groupBy, unique } from '../../core/collections';
import { NO_PROGRESS } from '../../core/progress';
import { listed } from '../../core/wording';
import { HOST_PATH } from '../../model/host-paths';
import { isRepetition } from '../../model/layout';
import { folderId } from '../../model/load/folder-id';
import { nameOf } from '../plan/actions/ssh';
import { ClusterPlan, emptyPlan, groupedByHost } from '../plan/cluster-plan';
import { folderChanges } from '../plan/compare/files';
import { masked } from '../plan/compare/mask';
import { reviewLines, section, titleOfStep } from '../plan/format/text';
import { unknownSettings } from '../plan/host-changes';
import { notesOf } from '../plan/notes';
import { LiveChange, Staying } from '../remote/change';
import { unsavedKeys } from '../remote/keys';
import { foundAs, isInCluster } from '../remote/survey';
import { SecretsFile } from '../secrets/secrets-file';
import { AddOnSteps } from './add-ons';
import { Step } from './step';

/** What the operator reads before saying yes. */
export function reviewOf(plan: ClusterPlan, steps: readonly Step[]): string[] {
  const lines = steps.flatMap(({ host, title, restarts }, index) => [
    titleOfStep(index, host, title),
    ...(restarts.length > 0 ? [`   Restarts: ${restarts.join(', ')}.`] : []),
  ]);
  return [
    ...reviewLines({ ...plan, changes: plan.changes.map(masked) }),
    ...section('Steps', lines),
  ];
}

/** The differences between the folders and, as notes, what only the hosts could tell. */
export function planOf(
  change: LiveChange,
  { objects, isTracked }: Pick<AddOnSteps, 'objects' | 'isTracked'>,
  notes: readonly string[],
): ClusterPlan {
  const { cluster, store } = change.survey;
  const [transition] = change.transitions;
  // A rollback returns to the current folder, so it shows what it undoes.
  const undone = folderId(change.current) === folderId(cluster) ? store.started.at(-1) : undefined;
  const before = undone ?? change.current;
  const { changes, unknown } = folderChanges(before, cluster, objects.changes, NO_PROGRESS);
  // The control planes do not keep the files that only repeat others.
  const isKept = ({ subject }: { subject: string }): boolean => !isRepetition(subject);
  const refusals = [...change.refusals, ...objects.refusals];
  return {
    ...emptyPlan(cluster.record.name, 'changed'),
    changes: changes.filter(isKept),
    argoCd: isTracked ? objects.syncs : [],
    refusals,
    notUnderstood: groupedByHost([
      ...unknownSettings(transition),
      ...change.hostChanges.flatMap((each) => each.unknown),
      ...unknown.filter(isKept),
    ]),
    notes: [...notes, ...(refusals.length > 0 ? [] : notesOf(transition, change.hostChanges))],
  };
}

/** What holds whether or not there is anything to do. */
export function warningsOf(
  change: LiveChange,
  secrets: SecretsFile,
  overwritesDrift: boolean,
): string[] {
  const { survey, staying, skipped } = change;
  const [controlPlane] = foundAs(survey, 'control-plane').filter(isInCluster);
  const unsaved = controlPlane ? unsavedKeys(controlPlane, survey.cluster.model, secrets) : [];
  const fate = overwritesDrift
    ? `is overwritten. A copy stays in ${HOST_PATH.overwritten}`
    : 'is left as it is. To overwrite it, add --overwrite-drift';
  return [
    ...skipped.map(
      ({ host, reason }) => `${nameOf(host)} is left out, and a later run catches it up. ${reason}`,
    ),
    ...staying.flatMap(({ found, start }) =>
      start.drifted.map(
        (path) =>
          `${path} on ${nameOf(found.host)} ${found.facts?.checksums.has(path) ? 'has drifted' : 'is missing'}, and ${fate}.`,
      ),
    ),
    ...(unsaved.length > 0
      ? [
          `The secrets file lacks ${listed(unsaved)} of this cluster, which a restore needs. Run "cdk8s-kubeadm secrets" with --fetch-keys.`,
        ]
      : []),
  ];
}

export function remarksOf(change: LiveChange): string[] {
  const { survey, staying, current } = change;
  const { cluster, store, machines, foreignNodes } = survey;
  const pools = [cluster, current].flatMap(({ model }) => model.hostsWithRole('pool'));
  const emptyPools = unique(pools.map(({ name }) => name)).filter(
    (name) => survey.nodes && !machines.some(({ host }) => host.name === name),
  );
  const hostsWhere = (test: (each: Staying) => boolean): string =>
    listed(staying.filter(test).map(({ found }) => nameOf(found.host)));
  const behind = hostsWhere(
    ({ start }) => ![current, cluster].some((each) => folderId(each) === folderId(start.folder)),
  );
  const unfinished = hostsWhere(({ found }) => !!found.facts?.record?.targets.length);
  const adopted = hostsWhere(({ found }) => !found.facts?.record);
  const stalePaths = ({ found, start }: Staying): string =>
    listed(start.stale.filter((path) => !found.facts?.record?.writing.includes(path)));
  const stale = groupBy(staying.filter(stalePaths), stalePaths);
  return [
    store.hasLeft(cluster) &&
      `The cluster has been at this folder before, and has moved on since. Check that ${cluster.show()} is not out of date.`,
    unfinished && `An earlier run did not finish on ${unfinished}.`,
    behind && `An earlier change never reached ${behind}. That is caught up too.`,
    adopted && `${adopted} will be taken over.`,
    ...[...stale].map(
      ([paths, group]) =>
        `${paths} on ${listed(group.map(({ found }) => nameOf(found.host)))} will be written, since the host's is missing, older, or has other secrets.`,
    ),
    ...emptyPools.map((name) => `No node belongs to the pool ${name}.`),
    foreignNodes.length > 0 &&
      `No host or pool describes the nodes ${listed(foreignNodes)}. They are left alone.`,
  ].flatMap((remark) => remark || []);
}
