import { Rule } from '../rule';
import { CheckContext } from '../validation/check';
import { KUBEADM_DOCUMENTS } from '../validation/kubeadm';
import { checkParsedFields } from '../validation/parsed-fields';

export const KUBEADM_VALUE: Rule = {
  id: 'kubeadm-value',
  severity: 'error',
  breaks:
    "kubeadm's validation refuses a value in its own configuration, such as a token, node name, address, SAN or image repository, or an incomplete discovery or etcd section. Nothing is installed.",
  fix: 'Use a value of the kind that the finding names.',
  check(cluster, report) {
    const scope = new CheckContext(cluster, report, 'kubeadm refuses the file');
    for (const document of cluster.configs.filter(({ kind }) =>
      Object.hasOwn(KUBEADM_DOCUMENTS, kind),
    )) {
      KUBEADM_DOCUMENTS[document.kind](document, scope);
      checkParsedFields(document, scope);
    }
  },
};
