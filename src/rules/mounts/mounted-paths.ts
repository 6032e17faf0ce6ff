import { ClusterModel, derived } from '../../model/cluster';
import { commaList } from '../../model/flags';
import { hasUnsureMounts, patchedPrograms } from '../../model/patched-pods';
import { patchesFor } from '../../model/patches';
import { documentsOfFlag, Program } from '../../model/program';
import { Value } from '../../model/read/value';

const FILE_FLAG =
  /(-file|file$|(^|-)kubeconfig|^config|-filepath-\w+|^(authentication|authorization|cloud|leader-migration|encryption-provider)-config|^allow-metric-labels-manifest|^kubelet-(certificate-authority|client-certificate|client-key)|^tls-sni-cert-key)$/;
/** The program creates these, so without a mount they work but vanish with the container. */
const WRITTEN = ['audit-log-path', 'data-dir', 'wal-dir'];

/** A path that a program opens. */
export interface Use {
  readonly name: string;
  readonly path: string;
  readonly at: Value;
  readonly writes?: boolean;
}

/** Flags that are parsed, and whose file is never opened. */
function isIgnored({ flags }: Program, name: string): boolean {
  if (name === 'leader-migration-config') {
    return !flags.has('enable-leader-migration');
  }
  const hasBuiltInCloud = (flags.value('cloud-provider') || 'external') !== 'external';
  return name === 'cloud-config' ? !hasBuiltInCloud : /^(boot|machine)-id-file$/.test(name);
}

export function usesOf(program: Program): Use[] {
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

/** Several rules may miss one file. With the same words, the report says so once. */
export function noteMissingFile(cluster: ClusterModel, name: string, onHost: string): void {
  cluster.unchecked.add(`${onHost}, which ${name} names, is not in the input.`);
}

/** The programs in containers whose mounts are known. */
export const containedPrograms = derived((cluster): Program[] =>
  patchedPrograms(cluster).filter((program) => {
    const isPatchedUnseen = (): boolean =>
      program.startedBy === 'kubeadm' &&
      cluster.controlPlanes.some((node) => {
        const files = cluster.patchFilesOf(node);
        return (
          !files || patchesFor(program.name, files).some((file) => hasUnsureMounts(program, file))
        );
      });
    if (!program.mounts || usesOf(program).length === 0) {
      return false;
    }
    const hasVariable = program.mounts.some(({ at }) => at?.get('mountPath').isUnknown);
    if (hasVariable || isPatchedUnseen()) {
      const why = hasVariable ? 'one is a variable' : 'a patch may add some';
      cluster.unchecked.add(`The mounts of ${program.name} were not checked: ${why}.`);
      return false;
    }
    return true;
  }),
);
