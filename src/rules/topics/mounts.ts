import { posix } from 'node:path';
import { HOST_PATH } from '../../core/paths';
import { ClusterModel, commaList, documentsOfFlag, hostPathOf, Mount, Program } from '../model';
import { patchesFor } from '../model/patches';
import { mountOf } from '../model/program';
import { Value } from '../read';
import { Report, Rule } from '../rule';

const FILE_FLAG =
  /(-file|file$|(^|-)kubeconfig|^config|-filepath-\w+|^(authentication|authorization|cloud|leader-migration|encryption-provider)-config|^allow-metric-labels-manifest|^kubelet-(certificate-authority|client-certificate|client-key)|^tls-sni-cert-key)$/;
/** The program creates these, so without a mount they work but vanish with the container. */
const WRITTEN = ['audit-log-path', 'data-dir', 'wal-dir'];
/** Keys and kubeconfigs are made by kubeadm or brought by the user, and never synthesized. */
const MADE_ELSEWHERE = /\.(crt|key|pem|pub|cert|conf|sock)$|kubeconfig|^\/etc\/(ssl|pki)\//;

/** A path that a program opens. */
interface Use {
  readonly name: string;
  readonly path: string;
  readonly at: Value;
  readonly writes?: boolean;
}

/** Flags that are parsed, and whose file is never opened. */
function isIgnored({ flags }: Program, name: string): boolean {
  const hasBuiltInCloud = (flags.value('cloud-provider') || 'external') !== 'external';
  return name === 'cloud-config' ? !hasBuiltInCloud : /^(boot|machine)-id-file$/.test(name);
}

function usesOf(program: Program): Use[] {
  const fromFlags = program.flags.all
    .filter(({ name }) => FILE_FLAG.test(name) || WRITTEN.includes(name))
    .filter(({ name }) => !isIgnored(program, name))
    .flatMap(({ name, value, at }) =>
      (name === 'tls-sni-cert-key' ? commaList(value?.split(':')[0]) : [value ?? '']).map(
        (path) => ({ name, path, at, writes: WRITTEN.includes(name) }),
      ),
    );
  const named = [
    ...(program.config ? [program.config.get('clientConnection', 'kubeconfig')] : []),
    ...documentsOfFlag(program, 'admission-control-config-file').flatMap((config) =>
      config.get('plugins').items.map((plugin) => plugin.get('path')),
    ),
    ...['encryption-provider-config', 'authorization-config']
      .flatMap((flag) => documentsOfFlag(program, flag))
      .flatMap(({ leaves }) => leaves)
      .filter(({ key }) => key === 'endpoint' || key === 'kubeConfigFile'),
  ].map((at) => ({ name: at.field, path: at.string?.replace('unix://', '') ?? '', at }));
  const isFile = ({ path, name }: Use): boolean =>
    !/^(|-|\/dev\/.*|\/@.*|\/var\/run\/secrets\/.*)$/.test(path) &&
    (path[0] === '/' || !name.includes('['));
  return [...fromFlags, ...named].filter(isFile);
}

/** The programs in containers, unless a patch may give them more mounts. */
function containedPrograms(cluster: ClusterModel): Program[] {
  return cluster.once(containedPrograms, () =>
    cluster.programs.filter((program) => {
      const isPatched = (): boolean =>
        cluster.controlPlanes.some((node) => {
          const files = cluster.patchFilesOf(node);
          return (
            !files || patchesFor(program.name, files).some(({ text }) => text.includes('volume'))
          );
        });
      if (
        program.mounts &&
        program.startedBy === 'kubeadm' &&
        usesOf(program).length > 0 &&
        isPatched()
      ) {
        cluster.unchecked.add(
          `The mounts of ${program.name} were not checked: a patch may add some.`,
        );
        return false;
      }
      return program.mounts !== undefined;
    }),
  );
}

function checkUse(report: Report, program: Program, { name, path, at, writes }: Use): void {
  const mount = mountOf(program.mounts ?? [], path);
  const isLog = name === 'audit-log-path';
  if (!mount) {
    const remedy =
      program.startedBy === 'pod'
        ? 'Add a volume and a volumeMount for it.'
        : program.name === 'etcd'
          ? `kubeadm's etcd has no extraVolumes. Use dataDir, or keep the file under ${HOST_PATH.pki}/etcd.`
          : `Add ${posix.dirname(path)} to extraVolumes of ${program.at.field}.`;
    const effect = writes
      ? 'What it writes there is lost at each restart.'
      : 'It exits at start-up.';
    report(at, `${name} is ${path}, which is not mounted into the ${program.name} pod. ${effect}`, {
      remedy,
      severity: isLog ? 'warning' : 'error',
    });
    return;
  }
  const isWhole = posix.relative(mount.mountPath, path) === '';
  const volume = `the volume at ${mount.mountPath}`;
  if (writes && mount.readOnly) {
    report(at, `${name} is ${path}, but ${volume} is readOnly.`, {
      remedy: 'Mount it with readOnly: false.',
    });
  } else if (
    !isWhole &&
    posix.basename(mount.hostPath ?? '') === posix.basename(path) &&
    /\.\w+$/.test(path)
  ) {
    report(at, `${name} is ${path}, but ${volume} puts that file in the place of its folder.`, {
      remedy: 'Make hostPath and mountPath both the file, or both its folder.',
    });
  } else if (mount.pathType?.startsWith(isWhole ? 'Directory' : 'File') && !name.endsWith('-dir')) {
    report(at, `${name} is the file ${path}, but ${volume} has pathType ${mount.pathType}.`, {
      remedy: 'Mount the folder that holds the file, with the type DirectoryOrCreate.',
    });
  }
}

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
  const pki = cluster.clusterConfig?.get('certificatesDir').string || HOST_PATH.pki;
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

export const MOUNT_RULES: Rule[] = [
  {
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
  },
  {
    id: 'file-not-written',
    severity: 'warning',
    breaks:
      'A flag names a configuration file that is not among the files of the host. The program exits unless something else puts it there first.',
    fix: 'Add the file with a HostFile, or waive this rule if your machine image has it.',
    check(cluster, report) {
      for (const program of containedPrograms(cluster)) {
        for (const { name, path, at, writes } of usesOf(program)) {
          const onHost = writes ? undefined : hostPathOf(program, path);
          if (onHost && !MADE_ELSEWHERE.test(onHost)) {
            const lacking = program.hosts.find((host) => host.record && !host.files.has(onHost));
            if (lacking) {
              report(at, `${name} needs ${onHost}, which ${lacking.name} does not have.`);
            } else if (!program.hosts.some((host) => host.files.has(onHost))) {
              cluster.unchecked.add(`${onHost}, which ${name} names, is not in the input.`);
            }
          }
        }
      }
    },
  },
  {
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
  },
];
