import { isConfig } from '../../model/read/kinds';
import { Rule } from '../rule';
import { forKubeadmFiles } from './problems';

export const FOREIGN_DOCUMENT: Rule = {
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
};
