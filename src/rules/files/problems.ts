import { ClusterModel } from '../../model/cluster';
import { ClusterFile, isTemplate } from '../../model/cluster-files';
import { isKubeadmConfig, mentionsConfig } from '../../model/read/kinds';
import { ProblemKind } from '../../model/read/parse';
import { Document } from '../../model/read/value';
import { hasTemplateSyntax } from '../../model/read/variables';
import { Rule } from '../rule';

/** Whether the file is one to give to `kubeadm --config`, and not a dump of what a cluster stores. */
export function isForKubeadm({ documents, role }: ClusterFile): boolean {
  return role !== 'patch' && documents.some((each) => isKubeadmConfig(each) && !each.container);
}

/** A user's own host file may be anything, whatever its name ends in. */
export function mustParse(file: ClusterFile): boolean {
  return (
    file.role !== 'host' ||
    mentionsConfig(file.source.text) ||
    file.hostPath?.startsWith('/etc/kubernetes/') === true
  );
}

export function reportProblems(
  kind: ProblemKind,
  applies: (file: ClusterFile) => boolean,
): Rule['check'] {
  return (cluster, report) => {
    for (const file of cluster.files) {
      for (const problem of file.problems) {
        if (problem.kind !== kind || !applies(file)) {
          continue;
        }
        const { source } = file;
        const name = source.origin?.path ?? source.path;
        if (
          kind === 'syntax' &&
          !cluster.record &&
          isTemplate(source) &&
          hasTemplateSyntax(source.text)
        ) {
          cluster.unchecked.add(`A part of ${name} is not YAML until it is rendered.`);
          continue;
        }
        report(problem.at, problem.message, { remedy: problem.remedy });
        if (kind === 'syntax' || kind === 'limit') {
          cluster.unchecked.add(`What could not be read in ${name} was not checked.`);
        }
      }
    }
  };
}

export function forKubeadmFiles(
  cluster: ClusterModel,
  check: (documents: Document[]) => void,
): void {
  for (const file of cluster.files) {
    if (file.documents.length > 1 && isForKubeadm(file)) {
      check(file.documents.filter(({ container }) => !container));
    }
  }
}
