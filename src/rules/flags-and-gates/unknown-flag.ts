import { flagTable, KUBERNETES_PROGRAMS, LONG_GONE, minorsFor, SUCCESSORS } from './releases';
import { didYouMean } from '../../core/suggest';
import { ClusterModel } from '../../model/cluster';
import { Flag } from '../../model/flags';
import { patchedPrograms } from '../../model/patched-pods';
import { Program } from '../../model/program';
import { flagsOf, Table } from '../../upstream/tables';
import { explainMissingName, reportPerVersion, Verdict } from '../per-version';
import { Report, Rule } from '../rule';

const MALFORMED_NAME = /^-|[=\s]/;
const WINDOWS_FLAGS = ['windows-priorityclass', 'windows-service'];

function flagRemedy(
  name: string,
  program: Program,
  table: Table<unknown>,
  minor: number,
): string | undefined {
  if (MALFORMED_NAME.test(name)) {
    return 'Give the name alone, without dashes in front and without its value.';
  }
  const unprefixed = name.replace(/^experimental-/, '');
  const twin = [unprefixed, `experimental-${name}`].find((other) => table.get(other));
  if (twin) {
    return `This version calls it ${twin}.`;
  }
  if (program.name === 'etcd') {
    return didYouMean(name, table.names);
  }
  if (LONG_GONE.has(name) || table.removedIn(name) || table.addedIn(name)) {
    return SUCCESSORS.get(name) ?? 'Remove it.';
  }
  const owners = KUBERNETES_PROGRAMS.filter((other) => flagsOf(other, minor).get(name));
  return owners.length > 0
    ? `It is a flag of ${owners.join(' and ')}. Move it there.`
    : didYouMean(name, table.names);
}

function checkFlag(cluster: ClusterModel, report: Report, program: Program, flag: Flag): void {
  // Kubernetes programs read "_" in a flag's name as "-".
  const name = program.name === 'etcd' ? flag.name : flag.name.replaceAll('_', '-');
  if (WINDOWS_FLAGS.includes(name) && /^kube(let|-proxy)$/.test(program.name) && !cluster.record) {
    cluster.unchecked.add(`--${name} is a flag for Windows, which the tables do not cover.`);
    return;
  }
  const verdictFor = (minor: number): Verdict | undefined => {
    const release = flagTable(cluster, program, minor);
    if (!release) {
      cluster.unchecked.add("etcd's flags were not checked, since its image tag is not a version.");
    }
    if (!release || release.table.get(name)) {
      return undefined;
    }
    const { title, table, major } = release;
    const { why, unsure } = explainMissingName(table, name, {
      major,
      longGone: major === 1 && LONG_GONE.has(name),
    });
    return {
      message: `${title} has no flag --${name.replace(/[=\s].*/s, '')}${why}. It exits at start-up.`,
      remedy: flagRemedy(name, program, table, minor),
      unsure: unsure && !MALFORMED_NAME.test(name),
    };
  };
  reportPerVersion(cluster, report, flag.at, verdictFor, minorsFor(cluster, program));
}

export const UNKNOWN_FLAG: Rule = {
  id: 'unknown-flag',
  severity: 'error',
  breaks:
    'A flag does not exist in this version of the program. It was removed, is not added yet, is misspelt or belongs to another program. The program exits at start-up.',
  fix: 'Remove the flag, or correct its name.',
  check(cluster, report) {
    // Thousands of kubelets have the same few flags. One that got no finding is not checked again.
    const knownToKubelet = new Set<string>();
    for (const program of patchedPrograms(cluster)) {
      const known = program.name === 'kubelet' ? knownToKubelet : undefined;
      for (const flag of program.flags.all.filter(({ name }) => !known?.has(name))) {
        known?.add(flag.name);
        const reportAndForget: Report = (...finding) => {
          known?.delete(flag.name);
          report(...finding);
        };
        checkFlag(cluster, reportAndForget, program, flag);
      }
      const list = program.at.get(program.node ? 'kubeletExtraArgs' : 'extraArgs');
      for (const item of list.items.filter((arg) => arg.data && !arg.get('name').raw)) {
        report(item, 'This argument has no name, so kubeadm refuses the file.', {
          remedy: 'Write "- name: FLAG", with "value: TEXT" below it and no dash before that.',
        });
      }
    }
  },
};
