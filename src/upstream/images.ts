import { ErrorContext, requireMatch } from '../core/errors';
import { Version } from '../core/version';
import { entryFrom, factsOf } from './minors';

export const KUBERNETES_REGISTRY = 'registry.k8s.io';

const MIRROR = /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:\d+)?(\/[a-z0-9]+([._-]+[a-z0-9]+)*)*$/;
const IMAGE = /^[A-Za-z0-9][A-Za-z0-9._:/@-]*$/;

export function requireImageMirror(
  place: ErrorContext,
  mirror: string | undefined,
): string | undefined {
  const remedy = 'Use a registry host and optional path, such as "registry.example.com/mirror".';
  return mirror === undefined ? mirror : requireMatch(place, 'imageMirror', mirror, MIRROR, remedy);
}

export function requireImage(place: ErrorContext, field: string, image: string): string {
  const remedy = 'Use an image reference, such as "registry.example.com/team/app:v1.2.3".';
  return requireMatch(place, field, image, IMAGE, remedy);
}

/** Replaces the registry host of an image with the mirror, and keeps its path and tag. */
export function mirrored(image: string, mirror: string | undefined): string {
  const registryHost = /^(localhost|[^/]*[.:][^/]*)\//;
  return mirror === undefined || image.startsWith(`${mirror}/`)
    ? image
    : `${mirror}/${image.replace(registryHost, '')}`;
}

/** An image that the Kubernetes project publishes. */
export function kubernetesImage(name: string, tag: string, mirror: string | undefined): string {
  return `${mirror ?? KUBERNETES_REGISTRY}/${name}:${tag}`;
}

/** The etcd image tag that this release of kubeadm would pick. */
export function defaultEtcdTag(version: Version): string {
  return entryFrom(factsOf(version).etcdTags, version.patch);
}
