import { posix } from 'node:path';
import { ClusterModel } from '../../model/cluster';
import { mountOf, Program } from '../../model/program';
import { Value } from '../../model/read/value';
import { Mount } from '../../model/workload';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { Report, Rule } from '../rule';

function reportRepeats(report: Report, what: string, values: Value[]): void {
  const seen = new Set<string>();
  for (const at of values.filter(({ string }) => string)) {
    if (seen.size === seen.add(posix.join(at.string ?? '', '.')).size) {
      report(at, `Two volumes have the ${what} ${at.string}.`);
    }
  }
}

function checkExtraVolumes(cluster: ClusterModel, report: Report, program: Program): void {
  const mounts = program.mounts as Mount[];
  const volumes = program.at.get('extraVolumes').items;
  reportRepeats(
    report,
    'name',
    volumes.map((volume) => volume.get('name')),
  );
  reportRepeats(
    report,
    'mountPath',
    volumes.map((volume) => volume.get('mountPath')),
  );
  const pki = cluster.clusterConfig?.get('certificatesDir').string || DEFAULT_PATH.pki;
  for (const { at, mountPath } of mounts) {
    const name = at?.get('name').string;
    const isOwn = (other: Mount): boolean => !other.at && other.mountPath === mountPath;
    // The trust folders are mounted only where the host has them.
    if (at && /^\/etc\/(kubernetes|ssl)\//.test(mountPath) && mounts.some(isOwn)) {
      report(
        at.get('mountPath'),
        `kubeadm already mounts ${mountPath}, so extraVolumes has that mountPath twice.`,
        {
          remedy: 'Remove this volume.',
        },
      );
    }
    const kubeconfig = `/etc/kubernetes/${program.name.replace('kube-', '')}.conf`;
    const needed =
      name === 'k8s-certs' && program.name !== 'kube-scheduler'
        ? pki
        : name === 'kubeconfig' &&
            program.name !== 'kube-apiserver' &&
            !program.flags.has('kubeconfig')
          ? kubeconfig
          : undefined;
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
    'Two volumes of a pod share a name or a mount path, a mount has no volume, or a static pod refers to an API object. A volume is lost, or the kubelet refuses the pod.',
  fix: 'Give each volume its own name and mount path. Static pods can mount only from the host.',
  check(cluster, report) {
    for (const program of cluster.programs) {
      if (program.mounts && program.startedBy === 'kubeadm') {
        checkExtraVolumes(cluster, report, program);
      }
    }
    for (const workload of cluster.workloads.filter(({ isStatic }) => isStatic)) {
      const volumes = workload.pod.get('volumes').items;
      reportRepeats(
        report,
        'name',
        volumes.map((volume) => volume.get('name')),
      );
      for (const source of volumes.flatMap(({ entries }) => entries)) {
        if (['configMap', 'secret', 'persistentVolumeClaim'].includes(`${source.key}`)) {
          report(source, `A static pod cannot have a ${source.key} volume.`);
        }
      }
      for (const mounts of workload.containers.map(({ at }) => at.get('volumeMounts').items)) {
        reportRepeats(
          report,
          'mountPath',
          mounts.map((mount) => mount.get('mountPath')),
        );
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
