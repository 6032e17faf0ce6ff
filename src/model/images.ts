import { parseVersion, Version } from '../core/version';
import { defaultEtcdTag } from '../upstream/images';
import type { ClusterModel } from './cluster';
import { Program } from './program';

/** The version in an image's tag, such as `v1.36.7` or `3.5.16-0`. */
export function imageVersion(image: string | undefined): Version | undefined {
  return parseVersion(/:(v?\d+\.\d+\.\d+)[^/:]*(@.*)?$/.exec(image ?? '')?.[1]);
}

/** The etcd that a static pod runs, or that kubeadm picks for a Kubernetes minor. */
export function etcdVersionOf(
  cluster: ClusterModel,
  etcd: Program,
  minor: number,
): Version | undefined {
  if (etcd.container) {
    return imageVersion(etcd.container.image);
  }
  const patch = cluster.version?.patch ?? 0;
  const tag = etcd.at.get('imageTag').text || defaultEtcdTag({ major: 1, minor, patch, text: '' });
  return imageVersion(`:${tag}`);
}
