import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../core/collections';
import { ClusterModel } from '../../model/cluster';
import { HOST_PATH } from '../../model/host-paths';
import { isInFolder } from '../../model/layout';
import { documentsOf } from '../../model/read/file';
import { Document } from '../../model/read/value';
import { Report, Rule } from '../rule';
import { CheckContext } from '../validation/check';
import { checkObject } from '../validation/objects';

function bootstrapSecretsOf(cluster: ClusterModel): Document[] {
  return [...(cluster.init?.host?.files ?? [])]
    .filter(([path]) => isInFolder(path, HOST_PATH.bootstrapSecrets))
    .flatMap(([, file]) => documentsOf(file));
}

/** The API server takes both, and the one that is applied last undoes the other. */
function checkRepeats(objects: Document[], report: Report): void {
  const identityOf = ({ group, kind, namespace, name }: Document): string =>
    [group, kind, namespace, name].join('/');
  for (const [first, ...others] of groupBy(objects, identityOf).values()) {
    for (const other of others.filter(({ raw }) => !isDeepStrictEqual(raw, first.raw))) {
      report(
        other.get('metadata', 'name'),
        `${first.file} has another ${other.kind} ${other.name}, and only one of them will exist.`,
        { severity: 'warning', remedy: 'Give each its own name.' },
      );
    }
  }
}

export const INVALID_OBJECT: Rule = {
  id: 'invalid-object',
  severity: 'error',
  breaks:
    'The API server or the kubelet refuses a synthesized object, for example for a malformed label, a request above its limit or a selector that misses its pods. The first boot stops at the manifests, and Argo CD cannot sync. Two different objects with one name are a warning.',
  fix: 'Correct the option or the patch that sets this field.',
  check(cluster, report) {
    // Other files may hold patches and templates, which never reach an API server as they are.
    if (!cluster.record) {
      return;
    }
    const judge = (object: Document, judgedBy: string): void => {
      const consequence = `${judgedBy} refuses the ${object.kind}`;
      checkObject(object, new CheckContext(cluster, report, consequence, { ownsTypes: true }));
    };
    const applied = cluster.objects.filter((object) => cluster.fileOf(object).role === 'manifest');
    checkRepeats(applied, report);
    [...applied, ...bootstrapSecretsOf(cluster)].forEach((one) => judge(one, 'the API server'));
    for (const { document } of cluster.workloads.filter(({ isStatic }) => isStatic)) {
      judge(document, 'the kubelet');
    }
  },
};
