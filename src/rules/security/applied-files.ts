import { ClusterModel, derived } from '../../model/cluster';
import { ClusterFile } from '../../model/cluster-files';
import { Value } from '../../model/read/value';

/** Files that go to the cluster as they are, with no `render` in between. */
const appliedFiles = derived((cluster): ClusterFile[] =>
  cluster.files.filter(({ role }) => role === 'manifest' || role === 'helm' || role === 'plain'),
);

/** The texts in their API objects and chart values. The file's text is searched first, as that is quick. */
export function appliedTexts(cluster: ClusterModel, hint: RegExp): Value[] {
  return appliedFiles(cluster)
    .filter(({ source }) => hint.test(source.text))
    .flatMap(({ documents, role }) =>
      documents.filter((each) => role === 'helm' || each.name !== undefined),
    )
    .flatMap(({ leaves }) => leaves)
    .filter(({ raw }) => typeof raw === 'string');
}
