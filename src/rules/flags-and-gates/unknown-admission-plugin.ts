import { SUCCESSORS, LONG_GONE } from './releases';
import { didYouMean } from '../../core/suggest';
import { patchedPrograms } from '../../model/patched-pods';
import { admissionPluginsOf } from '../../upstream/tables';
import { explainMissingName, reportPerVersion, Verdict } from '../per-version';
import { Rule } from '../rule';

const PLUGIN_FLAGS = ['enable-admission-plugins', 'disable-admission-plugins', 'admission-control'];

function verdictOn(plugin: string, minor: number): Verdict | undefined {
  const table = admissionPluginsOf(minor);
  if (table.get(plugin)) {
    return undefined;
  }
  const { why, unsure } = explainMissingName(table, plugin, { longGone: LONG_GONE.has(plugin) });
  return {
    message: `kube-apiserver 1.${minor} has no admission plugin ${plugin}${why}. It exits at start-up.`,
    remedy: SUCCESSORS.get(plugin) ?? didYouMean(plugin, table.names),
    unsure,
  };
}

export const UNKNOWN_ADMISSION_PLUGIN: Rule = {
  id: 'unknown-admission-plugin',
  severity: 'error',
  breaks:
    'An admission plugin was removed, is not added yet or is misspelt. The API server exits at start-up.',
  fix: 'Remove the plugin from the list.',
  check(cluster, report) {
    const servers = patchedPrograms(cluster).filter(({ name }) => name === 'kube-apiserver');
    for (const { flags } of servers) {
      for (const { item, at } of PLUGIN_FLAGS.flatMap((flag) => flags.items(flag))) {
        reportPerVersion(cluster, report, at, (minor) => verdictOn(item, minor));
      }
    }
  },
};
