import { errorAt } from '../../core/errors';
import { ClusterModel } from '../cluster';
import { ETCD_MANIFEST, HOST_PATH, KUBEADM_FILES } from '../host-paths';
import { hostFilePath } from '../layout';
import { losesDocuments } from '../read/parse';

/** A document that was lost to a syntax error would look as if it had been removed. */
export function requireIntact(model: ClusterModel, show: (file: string) => string): void {
  for (const { role, hostPath = '', problems, source } of model.files) {
    const matters = role !== 'host' || [...KUBEADM_FILES, ETCD_MANIFEST].includes(hostPath);
    const problem = problems.find(losesDocuments);
    if (matters && problem) {
      const place = `${show(source.path)}:${problem.at.locate().line}`;
      throw errorAt(place, `${problem.message} Synthesize again.`);
    }
  }
  for (const { name, role, node, etcd } of model.hosts.values()) {
    if (role !== undefined && !(role === 'etcd' ? etcd : node)) {
      const path = role === 'etcd' ? ETCD_MANIFEST : HOST_PATH.kubeadmConfig;
      const problem = `this file does not describe the ${role} ${name}. Synthesize again.`;
      throw errorAt(show(hostFilePath(name, path)), problem);
    }
  }
}
