import { settingAcross } from '../../model/settings';
import { reportPerVersion } from '../per-version';
import { Rule } from '../rule';

const FROZEN = /^(k8s\.gcr\.io|gcr\.io\/google[-_]containers)(\/|$)/;

export const FROZEN_REGISTRY: Rule = {
  id: 'frozen-registry',
  severity: 'error',
  breaks: 'Images come from k8s.gcr.io, which has had no release since April 2023.',
  fix: 'Use registry.k8s.io.',
  check(cluster, report) {
    for (const config of cluster.clusterConfigs) {
      for (const section of [config, config.get('dns'), config.get('etcd', 'local')]) {
        const at = section.get('imageRepository');
        if (FROZEN.test(at.string ?? '')) {
          reportPerVersion(cluster, report, at, (minor) => ({
            message: `${at.field} is ${at.string}, which was frozen before it had the images of 1.${minor}.`,
          }));
        }
      }
    }
    const images = cluster.workloads.flatMap(({ containers }) => containers);
    for (const { text, at } of [
      ...images.map(({ image, at: container }) => ({ text: image, at: container.get('image') })),
      ...settingAcross(cluster, 'kubelet', 'pod-infra-container-image'),
    ]) {
      if (FROZEN.test(text)) {
        report(at, `The image ${text} comes from a frozen registry.`, { severity: 'warning' });
      }
    }
  },
};
