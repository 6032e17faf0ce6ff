import { Rule } from '../rule';
import { CheckContext } from '../validation/check';
import { KUBEADM_DOCUMENTS } from '../validation/kubeadm';
import { checkParsedFields } from '../validation/parsed-fields';

export const KUBEADM_VALUE: Rule = {
  id: 'kubeadm-value',
  severity: 'error',
  breaks:
    "kubeadm's validator refuses a value in one of its own documents: a token, certificate key, node name, socket, address, endpoint, SAN, image repository, path or duration, or a discovery or etcd section that is incomplete. Nothing is installed.",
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
