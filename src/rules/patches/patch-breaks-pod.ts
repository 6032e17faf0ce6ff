import { PatchedPod, patchedPods } from '../../model/patched-pods';
import { volumeOf } from '../../model/workload';
import { OPTIONAL_VOLUME, StaticPodName, VITAL_FLAGS } from '../../upstream/static-pods';
import { Report, Rule } from '../rule';

const POD_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];
/** What people put one level too high. `template` comes from a Deployment's patch. */
const NOT_IN_SPEC = ['template', 'command', 'args', 'env', 'image', 'volumeMounts'];

function checkContainers(report: Report, { program, pod, container }: PatchedPod): boolean {
  const containers = pod.get('spec', 'containers');
  if (!container.get('image').exists) {
    report(
      containers,
      `The patch replaces the containers of ${program.name}, and kubeadm's is lost.`,
      {
        remedy: `Use a strategic patch, which merges the container named ${program.name}. A merge patch replaces every list whole.`,
      },
    );
    return false;
  }
  for (const other of containers.items.filter((each) => !each.get('image').exists)) {
    const message = `${other.field} is a new container with no image, so the kubelet refuses the ${program.name} pod.`;
    report(other.get('name'), message, {
      remedy: `To change kubeadm's container, name it ${program.name}.`,
    });
  }
  return true;
}

function checkCommand(report: Report, { program, container, keepsFlags }: PatchedPod): void {
  const command = container.get('command');
  if (keepsFlags || command.isUnknown) {
    return;
  }
  const lost = VITAL_FLAGS[program.name as StaticPodName].find(
    (names) => !names.some((name) => program.flags.has(name)),
  );
  // A wrapper may pass flags that are not here.
  const isWrapped = !command.get(0).string?.endsWith(program.name);
  const which = lost ? `, --${lost[0]} among them` : ', extraArgs too';
  report(
    command,
    `The patch replaces the command of ${program.name}, which loses every flag that kubeadm gave it${which}.`,
    {
      remedy: 'Use extraArgs, or a +json patch that adds to /spec/containers/0/command/-.',
      severity: lost && !isWrapped ? 'error' : 'warning',
    },
  );
}

function checkMounts(report: Report, { program, pod, container }: PatchedPod): void {
  const spec = pod.get('spec');
  const mayHaveMore = spec.get('volumes').items.some(({ isUnknown }) => isUnknown);
  const lacking = container
    .get('volumeMounts')
    .items.map((mount) => mount.get('name'))
    .filter(({ string }) => string && !volumeOf(spec, string))
    .find(({ string = '' }) => !(mayHaveMore && OPTIONAL_VOLUME.test(string)));
  if (lacking) {
    const message = `After the patch, the ${program.name} pod has no volume ${lacking.string}, so the kubelet refuses it.`;
    // kubeadm's own mounts are in no patch, so there the fault is with the list of volumes.
    const isInPatch =
      lacking.locate().line !== program.at.locate().line ||
      lacking.locate().file !== program.at.locate().file;
    report(isInPatch ? lacking : spec.get('volumes'), message, {
      remedy: "Add the volume with a strategic patch, which keeps kubeadm's own.",
    });
  }
}

function checkPlaces(report: Report, { pod }: PatchedPod): void {
  const misplaced = [
    ...pod.entries.filter(({ key }) => !POD_FIELDS.includes(`${key}`)),
    ...pod.get('spec').entries.filter(({ key }) => NOT_IN_SPEC.includes(`${key}`)),
  ];
  for (const at of misplaced) {
    report(at, `A Pod has no field ${at.field}, so kubeadm drops this part of the patch.`, {
      remedy: 'Write the patch as a Pod: spec, then containers, then the one with its name.',
      severity: 'warning',
    });
  }
}

export const PATCH_BREAKS_POD: Rule = {
  id: 'patch-breaks-pod',
  severity: 'error',
  breaks:
    "A patched static pod cannot run, because it has lost kubeadm's flags, container or volumes, or has a second container with no image. A misplaced field, which kubeadm drops, is a warning.",
  fix: 'Use a strategic patch that names the container, and add flags with extraArgs or a JSON patch.',
  check(cluster, report) {
    for (const pod of patchedPods(cluster).filter(({ failures }) => failures.length === 0)) {
      checkPlaces(report, pod);
      if (checkContainers(report, pod)) {
        checkCommand(report, pod);
        checkMounts(report, pod);
      }
    }
  },
};
