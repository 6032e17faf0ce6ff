// Floors are the least that a kubelet needs of its host: a version of containerd, and cgroup v2.
// Without these checks, a host that falls short would fail only once it is drained.
import { HOST_PATH } from '../../../model/host-paths';
import { floorsOf } from '../../../model/runtime';
import { Action, when } from '../actions/action';
import { machineOf } from '../actions/ssh';
import { HostChanges } from '../host-changes';
import { onEachMachine } from './pools';

/** Checks each host against its floors, at a new minor or where a floor is new. */
export function requireFloors(hostChanges: readonly HostChanges[]): Action[] {
  return hostChanges.flatMap((changes) => {
    const { transition, before, after } = changes;
    const wanted = floorsOf(transition.after, after);
    const met = changes.changesMinor ? undefined : floorsOf(transition.before, before);
    const on = machineOf(after);
    const checks = [
      ...when(wanted.cgroupV2 && !met?.cgroupV2, { type: 'require-cgroup-v2', on }),
      ...when(wanted.containerd && wanted.containerd !== met?.containerd, {
        type: 'require-containerd',
        on,
        floor: wanted.containerd ?? '',
        installer: installerOf(changes),
      }),
    ];
    return checks.length > 0 ? onEachMachine(transition, before, checks) : [];
  });
}

function installerOf({ after, raisesRuntime }: HostChanges): 'plan' | 'package' | 'user' {
  if (raisesRuntime) {
    return 'plan';
  }
  return after.files.has(HOST_PATH.installPackages) ? 'package' : 'user';
}
