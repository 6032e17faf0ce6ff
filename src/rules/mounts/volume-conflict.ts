import { addIfNew } from '../../core/collections';
import { posix } from 'node:path';
import { ClusterModel } from '../../model/cluster';
import { mountOf, Program } from '../../model/program';
import { Value } from '../../model/read/value';
import { Mount } from '../../model/workload';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { Report, Rule } from '../rule';

function reportRepeats(report: Report, items: Value[], key: 'name' | 'mountPath'): void {
  const seen = new Set<string>();
  for (const at of items.map((item) => item.get(key))) {
    if (at.string && !addIfNew(seen, posix.join(at.string, '.'))) {
      report(at, `Two volumes have the ${key} ${at.string}.`);
    }
  }
}

/** The path that a program loses when an extra volume takes this name from one of kubeadm's. */
function pathLostTo(cluster: ClusterModel, program: Program, volume?: string): string | undefined {
  const { name, flags } = program;
  if (volume === 'k8s-certs' && name !== 'kube-scheduler') {
    return cluster.certificatesDir;
  }
  if (volume === 'kubeconfig' && name !== 'kube-apiserver' && !flags.has('kubeconfig')) {
    return `${DEFAULT_PATH.kubernetes}/${name.replace('kube-', '')}.conf`;
  }
  return undefined;
}

function checkExtraVolumes(cluster: ClusterModel, report: Report, program: Program): void {
  const mounts = program.mounts as Mount[];
  const volumes = program.at.get('extraVolumes').items;
  reportRepeats(report, volumes, 'name');
  reportRepeats(report, volumes, 'mountPath');

  for (const { at, mountPath } of mounts) {
    const name = at?.get('name').string;
    const isOwn = (other: Mount): boolean => !other.at && other.mountPath === mountPath;
    // The trust folders are mounted only where the host has them.
    if (at && /^\/etc\/(kubernetes|ssl)\//.test(mountPath) && mounts.some(isOwn)) {
      report(
        at.get('mountPath'),
        `kubeadm already mounts ${mountPath}, so extraVolumes has that mountPath twice.`,
        { remedy: 'Remove this volume.' },
      );
    }
    const needed = pathLostTo(cluster, program, name);
    if (at && needed && !mountOf(mounts, needed)) {
      report(
        at.get('name'),
        `The name ${name} in extraVolumes replaces kubeadm's own volume, so ${needed} is not mounted.`,
      );
    }
  }
}

export const VOLUME_CONFLICT: Rule = {
  id: 'volume-conflict',
  severity: 'error',
  breaks:
    'Two volumes of a pod share a name or a mount path, a mount has no volume, or a static pod mounts a ConfigMap, Secret or claim. A volume is lost, or the kubelet refuses the pod.',
  fix: 'Give each volume its own name and mount path. Static pods can mount only from the host.',
  check(cluster, report) {
    for (const program of cluster.programs) {
      if (program.mounts && program.startedBy === 'kubeadm') {
        checkExtraVolumes(cluster, report, program);
      }
    }
    for (const workload of cluster.workloads.filter(({ isStatic }) => isStatic)) {
      const volumes = workload.pod.get('volumes').items;
      reportRepeats(report, volumes, 'name');
      for (const source of volumes.flatMap(({ entries }) => entries)) {
        if (['configMap', 'secret', 'persistentVolumeClaim'].includes(`${source.key}`)) {
          report(source, `A static pod cannot have a ${source.key} volume.`);
        }
      }
      for (const mounts of workload.containers.map(({ at }) => at.get('volumeMounts').items)) {
        reportRepeats(report, mounts, 'mountPath');
        for (const name of mounts.map((mount) => mount.get('name'))) {
          if (!workload.volume(name.string)) {
            report(name, `${workload.title} has no volume ${name.string}.`, {
              remedy: 'Add it to volumes.',
            });
          }
        }
      }
    }
  },
};
