import { addIfNew } from '../../core/collections';
import { ClusterModel } from '../../model/cluster';
import { isBootstrapCopy } from '../../model/host-paths';
import { ADD_ON_FOLDER } from '../../model/layout';
import { SourceFile } from '../../model/read/source';
import { Value } from '../../model/read/value';
import { Report, Rule } from '../rule';
import { SECRET_IN_MANIFEST } from './secret-in-manifest';
import { secretsIn } from './secret-shapes';

const USE_PLACEHOLDER =
  'Put it in the secrets file, and write a placeholder here: HostFile.placeholder() gives one. If it was ever committed, replace the secret too.';
const USE_SECRET =
  'Create a Secret outside git, and refer to it by name. If it was ever committed, replace the secret too.';

export const SECRET_IN_DIST: Rule = {
  id: 'secret-in-dist',
  severity: 'warning',
  breaks:
    'A host file, a manifest, Helm values or `cluster.json` contains what looks like a key, a token or a password. It would be committed to git with `dist`.',
  fix: "Use a placeholder in a host's file, and a reference to a Secret in manifests and Helm values.",
  check(cluster, report) {
    if (!cluster.record) {
      return;
    }
    const seen = new Set<string>();
    for (const [path, source] of cluster.hostFolders.flatMap(({ files }) => [...files])) {
      if (!isBootstrapCopy(path) && addIfNew(seen, source.text)) {
        reportIn(source, report, USE_PLACEHOLDER);
      }
    }
    appliedFilesWithSecrets(cluster).forEach((source) => reportIn(source, report, USE_SECRET));
    const notes = ['waivers', 'values'].flatMap(
      (key) => cluster.recordDocument?.get(key).leaves ?? [],
    );
    for (const at of notes) {
      const [found] = secretsIn(at.text ?? '');
      if (found) {
        report(at, `This text holds ${found.what}, which would be committed.`, {
          remedy: 'Take it out.',
        });
      }
    }
  },
};

/** Leaves out what `secret-in-manifest` reports, and the Applications that repeat a chart's values. */
function appliedFilesWithSecrets(cluster: ClusterModel): SourceFile[] {
  const files = cluster.files
    .filter(({ host, source }) => !host && !source.path.includes(`${ADD_ON_FOLDER}/`))
    .map(({ source }) => source)
    .filter(({ text }) => secretsIn(text).length > 0);
  const reported = new Set<string>();
  if (files.length > 0) {
    SECRET_IN_MANIFEST.check(cluster, (at) => reported.add(at.locate().file));
  }
  return files.filter(({ path }) => !reported.has(path));
}

function reportIn({ path, text }: SourceFile, report: Report, remedy: string): void {
  for (const { what, line } of secretsIn(text)) {
    report(
      Value.atLine(path, line),
      `This line holds a secret, ${what}, which would be committed.`,
      { remedy },
    );
  }
}
