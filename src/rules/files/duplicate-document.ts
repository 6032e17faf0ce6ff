import { isConfig } from '../../model/read/kinds';
import { Document } from '../../model/read/value';
import { Report, Rule } from '../rule';
import { forKubeadmFiles } from './problems';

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

export const DUPLICATE_DOCUMENT: Rule = {
  id: 'duplicate-document',
  severity: 'error',
  breaks: 'One file has two documents of the same kind, which kubeadm refuses.',
  fix: 'Merge the two, or give each node or cluster a file of its own.',
  check: (cluster, report) => forKubeadmFiles(cluster, (all) => reportRepeats(all, report)),
};
