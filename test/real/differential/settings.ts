// What can be set on each program. Flags come from its help. Config fields and the types of etcd's
// flags come from the tables, which were read from the binaries and which the rules use too.
import * as path from 'node:path';
import { etcdBin, kubernetesBin } from '../../../projenrc/programs/install';
import { runIsolated } from '../../../projenrc/programs/isolated';
import { parseVersion } from '../../../src/core/version';
import { FieldType } from '../../../src/upstream/schema';
import { etcdFlagsOf, schemaOf } from '../../../src/upstream/tables';
import { joinDocument, Program, validTrial } from '../../support/trial';

export interface Setting {
  readonly name: string;
  readonly type: string;
  /** What the program's help says about it. */
  readonly help: string;
  /** For a config field: its document and the way to it, with 0 for a list's item. */
  readonly kind?: string;
  readonly path?: (string | number)[];
}

/** These replace the program's work with another, or the files under trial with others. */
const NOT_SETTINGS =
  /^(help|version|write-config-to|cleanup|init-only|config|config-file|config-dir)$/;

const DOCUMENTS: Partial<Record<Program, string[]>> = {
  kubelet: ['KubeletConfiguration'],
  'kube-proxy': ['KubeProxyConfiguration'],
  kubeadm: ['InitConfiguration', 'ClusterConfiguration', 'JoinConfiguration'],
};

export function flagSettings(program: Program, version: string): Setting[] {
  if (program === 'kubeadm') {
    return [];
  }
  const folder = program === 'etcd' ? etcdBin(version) : kubernetesBin(version);
  const { output } = runIsolated(path.join(folder, program), ['--help'], { unprivileged: true });
  return output
    .split(/^ {2,6}(?:-\w, )?--(?=\w)/m)
    .slice(1)
    .map((entry) => {
      const [, name, shown = 'bool'] = /^([\w.-]+)(?: ([^\s'][^\s]*))?/.exec(entry)!;
      // etcd's help shows defaults in place of types.
      const type = program === 'etcd' ? etcdFlagsOf({ minor: 5 }).get(name) : shown;
      return { name, type: type ?? 'string', help: entry.slice(name.length).split(/\n\n\S/)[0] };
    })
    .filter(({ name }) => !NOT_SETTINGS.test(name));
}

export function fieldSettings(program: Program, version: string, flags: Setting[]): Setting[] {
  const trial = validTrial(program, version);
  const documents = { ...trial.documents, JoinConfiguration: joinDocument(trial) } as any;
  const squeezed = (name: string) => name.replace(/[-.]/g, '').toLowerCase();
  return (DOCUMENTS[program] ?? []).flatMap((kind) => {
    const schema = schemaOf(documents[kind].apiVersion, kind, parseVersion(version)!.minor)!;
    return (
      leaves(schema, [])
        .filter(([[first]]) => first !== 'apiVersion' && first !== 'kind')
        // What kubeadm only hands on is for the program that gets it to judge.
        .filter(([steps]) => !steps.some((step) => /[eE]xtra(Args|Envs|Volumes)$/.test(`${step}`)))
        .map(([steps, type]) => {
          const name = steps.filter((step) => step !== 0).join('.');
          const help = flags.find((flag) => squeezed(flag.name) === squeezed(name))?.help ?? '';
          return { name, type, help, kind, path: steps };
        })
    );
  });
}

function leaves(type: FieldType, steps: (string | number)[]): [(string | number)[], string][] {
  if (typeof type === 'string') {
    return [[steps, type]];
  } else if ('struct' in type) {
    return Object.entries(type.fields).flatMap(([name, field]) => leaves(field, [...steps, name]));
  }
  return 'list' in type ? leaves(type.list, [...steps, 0]) : [[steps, 'map']];
}
