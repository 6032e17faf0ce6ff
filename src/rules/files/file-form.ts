import { ClusterFile } from '../../model/cluster-files';
import { HOST_PATH } from '../../model/host-paths';
import { lineIn } from '../../model/read/source';
import { Rule } from '../rule';
import { isForKubeadm, reportProblems } from './problems';

/** A file that could not be read has its own finding, and `render` may fill a whole file in. */
function lacksKubeadmConfig(file: ClusterFile): boolean {
  const record = file.host?.record;
  return (
    file.hostPath === HOST_PATH.kubeadmConfig &&
    record?.role !== undefined &&
    record.role !== 'etcd' &&
    record.files[file.hostPath]?.fill !== 'whole' &&
    file.problems.length === 0 &&
    !isForKubeadm(file)
  );
}

export const FILE_FORM: Rule = {
  id: 'file-form',
  severity: 'error',
  breaks:
    "kubeadm refuses a valid YAML file, or reads only a part of it, because it is not UTF-8 or has a document with only comments or blank lines. It is a warning if a node's kubeadm.yaml has no kubeadm configuration.",
  fix: 'Save it as UTF-8, with "---" only between documents.',
  check(cluster, report) {
    reportProblems('form', isForKubeadm)(cluster, report);
    for (const { source, host } of cluster.files.filter(lacksKubeadmConfig)) {
      const message = `${HOST_PATH.kubeadmConfig} has no kubeadm configuration, so kubeadm fails on ${host?.name}.`;
      const remedy = "Remove the HostFile that replaces it, and patch the node's document instead.";
      report(lineIn(source, 1), message, { remedy, severity: 'warning' });
    }
  },
};
