import { Rule } from '../rule';
import { isForKubeadm, reportProblems } from './problems';

export const FILE_FORM: Rule = {
  id: 'file-form',
  severity: 'error',
  breaks:
    'The file is valid YAML, but kubeadm refuses it or reads only a part: it is not UTF-8, or has a document of nothing but comments or blank lines.',
  fix: 'Save it as UTF-8, with "---" only between documents.',
  check: reportProblems('form', isForKubeadm),
};
