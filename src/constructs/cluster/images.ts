import { isData } from '../../core/data';
import { FOLDER } from '../../model/layout';
import { SourceFile } from '../../model/read/source';
import { ImageRecord } from '../../model/record';
import { coreDnsImage, DnsImageSettings } from '../../upstream/coredns';
import { defaultEtcdTag, kubernetesImage } from '../../upstream/images';
import { factsOf } from '../../upstream/minors';
import { Description } from './readme/description';

/** Every image that the cluster pulls: kubeadm's, those of its pods and those of its charts. */
export function imagesOf(cluster: Description, files: readonly SourceFile[]): ImageRecord[] {
  const { imageSources, images: ofCharts } = cluster.assembly;
  const pods = files
    .filter(({ path }) => path.includes(`/${FOLDER.manifests}/`))
    .flatMap((file) => file.documents ?? []);
  const sources = new Map([
    ...[...pods.flatMap(imagesIn), ...ofCharts].map(
      (target) => [target, imageSources.get(target) ?? target] as const,
    ),
    ...kubeadmImages(cluster).map(({ source, target }) => [target, source] as const),
  ]);
  return [...sources.keys()]
    .sort()
    .map((target) => ({ source: sources.get(target) as string, target }));
}

function kubeadmImages({ props, version, etcd, finished }: Description): ImageRecord[] {
  const image = (name: string, tag: string, registry: string | undefined): ImageRecord => ({
    source: kubernetesImage(name, tag, undefined),
    target: kubernetesImage(name, tag, registry),
  });
  const registry = finished.config('imageRepository').text;
  const local = finished.config('etcd', 'local');
  const { pauseTag } = factsOf(version);
  const settings = (finished.config().data ?? {}) as DnsImageSettings;
  const dns = {
    source: coreDnsImage(version, { dns: { imageTag: settings.dns?.imageTag } }),
    target: coreDnsImage(version, settings),
  };
  const ownEtcd = image(
    'etcd',
    local.get('imageTag').text ?? defaultEtcdTag(version),
    local.get('imageRepository').text ?? registry,
  );
  return [
    ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map((name) =>
      image(name, `v${version.text}`, registry),
    ),
    // kubeadm pulls the first, and containerd runs the second.
    image('pause', pauseTag, registry),
    image('pause', pauseTag, props.imageMirror),
    ...(props.dns?.image ? [] : [dns]),
    ...(etcd.isStacked ? [ownEtcd] : []),
  ];
}

function imagesIn(value: unknown): string[] {
  if (!isData(value)) {
    return [];
  }
  const containers = [value.initContainers, value.containers].flat().filter(isData);
  return [
    ...containers.flatMap(({ image }) => (typeof image === 'string' ? image : [])),
    ...[value.spec, value.template, value.jobTemplate].flatMap(imagesIn),
  ];
}
