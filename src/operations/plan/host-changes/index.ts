// Works out what must be done to a host that stays in the cluster. Each comparison adds to one
// `HostChanges`, which `steps/host.ts` turns into actions.
import { posix } from 'node:path';
import { unique } from '../../../core/collections';
import { usesIpvs } from '../../../model/proxy-mode';
import { floorsOf, runtimePackageOf } from '../../../model/runtime';
import { RetainedHost, Transition } from '../transition';
import { HostChanges } from './changes';
import { compareControlPlane } from './cluster-config';
import { compareFiles } from './files';
import { compareKubelets } from './kubelet';

export { HostChanges };
export { unknownSettings } from './cluster-config';

export function hostChangesOf(
  transition: Transition,
  { before, after, stale = new Set() }: RetainedHost,
): HostChanges {
  const changes = new HostChanges(transition, before, after, stale);
  compareFiles(changes);
  compareBootstrapSteps(changes);
  findRestartsAfterRemoval(changes);
  comparePackages(changes);
  compareControlPlane(changes);
  compareKubelets(changes);
  return changes;
}

function compareBootstrapSteps(changes: HostChanges): void {
  const [oldSteps, steps] = [changes.before, changes.after].map(({ record }) =>
    Object.values(record.steps ?? {}),
  );
  const known = new Set(oldSteps.map(({ checksum }) => checksum));
  for (const { checksum, restarts = [] } of steps) {
    if (checksum !== undefined && !known.has(checksum)) {
      changes.runsBootstrap = true;
      restarts.forEach((unit) => changes.services.add(unit));
    }
  }
}

function findRestartsAfterRemoval(changes: HostChanges): void {
  const { before, after, remove } = changes;
  const units = unique(
    remove.flatMap((path) => before.record.files[path]?.effects?.restartsOnRemove ?? []),
  );
  const byScript = Object.values(after.record.steps ?? {}).flatMap(
    ({ restarts }) => restarts ?? [],
  );
  const gone = remove.map((path) => posix.basename(path));
  for (const unit of units.filter((each) => !gone.includes(each))) {
    changes.services.add(unit);
    if (!byScript.includes(unit)) {
      changes.restartsAfterRemoval.push(unit);
    }
  }
}

/** An installed containerd moves only to one that the user names, or for the floor of a new minor. */
function comparePackages(changes: HostChanges): void {
  const { transition, before, after } = changes;
  if (!after.record.packages) {
    return;
  }
  const [old, runtime] = [before, after].map(runtimePackageOf);
  const hasFloor = floorsOf(transition.after, after).containerd !== undefined;
  const isRequired = hasFloor && changes.changesMinor && runtime?.followsFloor;
  const isChosen = runtime?.isNamed && !!(before.record.packages ?? runtime.version);
  changes.replacesRuntime = old?.entry !== runtime?.entry && !!(isRequired || isChosen);
  changes.raisesRuntime = changes.replacesRuntime && hasFloor && !!(isRequired || runtime?.version);
  if (changes.replacesRuntime) {
    changes.services.add('containerd.service');
  }
  // Where IPVS runs already, it has what it needs, though the first release did not install ipset.
  const present = [
    ...(before.record.packages ?? []),
    ...(usesIpvs(transition.before) ? ['ipset'] : []),
  ];
  const added = after.record.packages
    .slice(runtime ? 1 : 0)
    .filter((name) => !present.includes(name));
  changes.installsPackages =
    changes.replacesRuntime || (!!before.record.packages && added.length > 0);
}
