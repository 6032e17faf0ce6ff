import { ClusterFile, ClusterModel } from '../model';
import { Document, isConfig, isKubeadmConfig, mentionsConfig } from '../read';
import { ProblemKind } from '../read/parse';
import { Report, Rule } from '../rule';

/** Whether the file is one to give to `kubeadm --config`, and not a dump of what a cluster stores. */
function isForKubeadm({ documents, role }: ClusterFile): boolean {
  return role !== 'patch' && documents.some((each) => isKubeadmConfig(each) && !each.container);
}

/** A user's own host file may be anything, whatever its name ends in. */
function mustParse(file: ClusterFile): boolean {
  return (
    file.role !== 'host' ||
    mentionsConfig(file.source.text) ||
    file.hostPath?.startsWith('/etc/kubernetes/') === true
  );
}

function reportProblems(kind: ProblemKind, applies: (file: ClusterFile) => boolean): Rule['check'] {
  return (cluster, report) => {
    for (const file of cluster.files) {
      for (const problem of file.problems) {
        if (problem.kind === kind && applies(file)) {
          report(problem.at, problem.message, { remedy: problem.remedy });
          if (kind === 'syntax' || kind === 'limit') {
            cluster.unchecked.add(`What could not be read in ${file.source.path} was not checked.`);
          }
        }
      }
    }
  };
}

function forKubeadmFiles(cluster: ClusterModel, check: (documents: Document[]) => void): void {
  for (const file of cluster.files) {
    if (file.documents.length > 1 && isForKubeadm(file)) {
      check(file.documents.filter(({ container }) => !container));
    }
  }
}

function reportRepeats(documents: Document[], report: Report): void {
  const kinds = new Set<string>();
  for (const document of documents.filter(isConfig)) {
    if (kinds.has(document.kind)) {
      // People keep every node's Join in one file, and cut it up before use.
      const severity = document.kind === 'JoinConfiguration' ? 'warning' : 'error';
      const message = `kubeadm refuses a file that has ${document.kind} twice.`;
      report(document.get('kind'), message, { severity });
    }
    kinds.add(document.kind);
  }
}

export const FILE_RULES: Rule[] = [
  {
    id: 'yaml-syntax',
    severity: 'error',
    breaks: 'A document is not valid YAML or JSON, so no program can read it.',
    fix: 'Correct it at the line shown. Render a template before checking it.',
    check: reportProblems('syntax', mustParse),
  },
  {
    id: 'file-limit',
    severity: 'error',
    breaks: 'A file is past the limits of size, nesting or alias expansion, and was not checked.',
    fix: 'Split the file, or write the repeated parts out.',
    check: reportProblems('limit', mustParse),
  },
  {
    id: 'duplicate-key',
    severity: 'error',
    breaks: 'A mapping has one key twice. One value is lost, and strict readers refuse the file.',
    fix: 'Merge the two.',
    check: reportProblems('duplicate-key', mustParse),
  },
  {
    id: 'file-form',
    severity: 'error',
    breaks:
      'The file is valid YAML, but kubeadm refuses it or reads only a part: it is not UTF-8, or has a document of nothing but comments or blank lines.',
    fix: 'Save it as UTF-8, with "---" only between documents.',
    check: reportProblems('form', isForKubeadm),
  },
  {
    id: 'duplicate-document',
    severity: 'error',
    breaks: 'One file has two documents of the same kind, which kubeadm refuses.',
    fix: 'Merge the two, or give each node or cluster a file of its own.',
    check: (cluster, report) => forKubeadmFiles(cluster, (all) => reportRepeats(all, report)),
  },
  {
    id: 'foreign-document',
    severity: 'error',
    breaks:
      'A kubeadm file has a document without a kind, which kubeadm refuses, or an API object, which it does not apply.',
    fix: 'Remove the stray "---", add apiVersion and kind, or move the document to its own file.',
    check(cluster, report) {
      forKubeadmFiles(cluster, (documents) => {
        for (const document of documents.filter((each) => !isConfig(each))) {
          if (document.kind === '' || document.version === '') {
            const first = document.entries[0] ?? document;
            report(first, 'This document has no apiVersion and kind, so kubeadm refuses the file.');
          } else if (document.group === '') {
            const message = `kubeadm refuses a file that also holds a ${document.kind}.`;
            report(document.get('kind'), message, { severity: 'warning' });
          }
        }
      });
    },
  },
];
