import { posix } from 'node:path';
import { mountOf, Program } from '../../model/program';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { Report, Rule } from '../rule';
import { containedPrograms, Use, usesOf } from './mounted-paths';

function mountRemedy({ name, startedBy, at }: Program, path: string): string {
  if (startedBy === 'pod') {
    return 'Add a volume and a volumeMount for it.';
  }
  return name === 'etcd'
    ? `kubeadm's etcd has no extraVolumes. Use dataDir, or keep the file under ${DEFAULT_PATH.pki}/etcd.`
    : `Add ${posix.dirname(path)} to extraVolumes of ${at.field}.`;
}

function checkUse(report: Report, program: Program, { name, path, at, writes }: Use): void {
  const mount = mountOf(program.mounts ?? [], path);
  if (!mount) {
    const isOptional = name === 'allow-metric-labels-manifest';
    const onRead = isOptional ? 'It runs without the file.' : 'It exits at start-up.';
    const effect = writes ? 'What it writes there is lost at each restart.' : onRead;
    report(at, `${name} is ${path}, which is not mounted into the ${program.name} pod. ${effect}`, {
      remedy: mountRemedy(program, path),
      severity: isOptional || name === 'audit-log-path' ? 'warning' : 'error',
    });
    return;
  }
  const isMountPoint = posix.relative(mount.mountPath, path) === '';
  const volume = `the volume at ${mount.mountPath}`;
  if (writes && mount.readOnly) {
    report(at, `${name} is ${path}, but ${volume} is readOnly.`, {
      remedy: 'Mount it with readOnly: false.',
    });
  } else if (
    !isMountPoint &&
    posix.basename(mount.hostPath ?? '') === posix.basename(path) &&
    /\.\w+$/.test(path)
  ) {
    report(at, `${name} is ${path}, but ${volume} puts that file in the place of its folder.`, {
      remedy: 'Make hostPath and mountPath both the file, or both its folder.',
    });
  } else if (
    mount.pathType?.startsWith(isMountPoint ? 'Directory' : 'File') &&
    !name.endsWith('-dir')
  ) {
    report(at, `${name} is the file ${path}, but ${volume} has pathType ${mount.pathType}.`, {
      remedy: 'Mount the folder that holds the file, with the type DirectoryOrCreate.',
    });
  }
}

export const FILE_NOT_MOUNTED: Rule = {
  id: 'file-not-mounted',
  severity: 'error',
  breaks:
    "A flag names a file that the program's pod does not mount, or mounts read-only or as the wrong type. The program exits, or loses what it writes.",
  fix: 'Add the folder to extraVolumes of that component.',
  check(cluster, report) {
    for (const program of containedPrograms(cluster)) {
      usesOf(program).forEach((use) => checkUse(report, program, use));
    }
  },
};
