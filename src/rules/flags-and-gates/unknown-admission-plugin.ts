import { didYouMean } from '../../core/suggest';
import { patchedPrograms } from '../../model/patched-pods';
import { admissionPluginsOf } from '../../upstream/tables';
import { explainMissingName, reportPerVersion } from '../per-version';
import { Rule } from '../rule';
import { LONG_GONE, SUCCESSORS } from './gates';

export const UNKNOWN_ADMISSION_PLUGIN: Rule = {
  id: 'unknown-admission-plugin',
  severity: 'error',
  breaks: 'An admission plugin is removed, not yet added or misspelt. The API server exits.',
  fix: 'Remove the plugin from the list.',
  check(cluster, report) {
    const lists = ['enable-admission-plugins', 'disable-admission-plugins', 'admission-control'];
    for (const { flags } of patchedPrograms(cluster).filter(
      ({ name }) => name === 'kube-apiserver',
    )) {
      for (const { item, at } of lists.flatMap((list) => flags.items(list))) {
        reportPerVersion(cluster, report, at, (minor) => {
          const table = admissionPluginsOf(minor);
          const { why, unsure } = explainMissingName(table, item, {
            longGone: LONG_GONE.has(item),
          });
          return table.get(item)
            ? undefined
            : {
                message: `kube-apiserver 1.${minor} has no admission plugin ${item}${why}. It exits at start-up.`,
                remedy: SUCCESSORS.get(item) ?? didYouMean(item, table.names),
                unsure,
              };
        });
      }
    }
  },
};
