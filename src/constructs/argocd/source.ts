import { ErrorContext, invalid, requireMatch } from '../../core/errors';
import { requireObjectName, requireShortName } from '../../core/names';
import { refuseCredentials } from '../../core/url';

/** Where Argo CD finds the manifests, and how it syncs them. */
export interface ArgoCdOptions {
  /** The git repository to which `dist` is committed. */
  readonly repoUrl: string;
  /**
   * The branch, tag or commit.
   *
   * @default "HEAD"
   */
  readonly revision?: string;
  /**
   * The path of the output folder in the repository.
   *
   * @default "dist"
   */
  readonly distPath?: string;
  /**
   * The Argo CD project.
   *
   * @default "default"
   */
  readonly project?: string;
  /**
   * The namespace in which Argo CD runs.
   *
   * @default "argocd"
   */
  readonly namespace?: string;
  /**
   * Whether Argo CD syncs each merge and undoes drift by itself. It never prunes a critical object.
   *
   * @default true
   */
  readonly automated?: boolean;
}

export const ARGO_CD_API = 'argoproj.io/v1alpha1';

/** The folders from the root of the repository down to the output folder. */
export function distFolders(place: ErrorContext, { distPath = 'dist' }: ArgoCdOptions): string[] {
  const folders = distPath.split('/').filter((folder) => folder !== '' && folder !== '.');
  if (
    distPath.startsWith('/') ||
    folders.some((folder) => folder === '..' || /[*?[\]{}\\]/.test(folder))
  ) {
    throw invalid(
      place,
      'distPath',
      distPath,
      'Use a plain path inside the repository, such as "clusters/dist".',
    );
  }
  return folders;
}

export function repositoryOf(
  place: ErrorContext,
  options: ArgoCdOptions,
): { repoURL: string; revision: string } {
  refuseCredentials(place, 'repoUrl', options.repoUrl);
  // Braces would be a template to an ApplicationSet.
  const plain = /^[^\s{}]+$/;
  return {
    repoURL: requireMatch(
      place,
      'repoUrl',
      options.repoUrl,
      plain,
      'Use the URL of a git repository.',
    ),
    revision: requireMatch(
      place,
      'revision',
      options.revision ?? 'HEAD',
      plain,
      'Use a branch, tag or commit.',
    ),
  };
}

export function applicationSpec(
  place: ErrorContext,
  options: ArgoCdOptions,
  folder: { path: string; directory?: object },
  destination: object,
): object {
  const { repoURL, revision } = repositoryOf(place, options);
  return {
    project: options.project ?? 'default',
    source: { repoURL, targetRevision: revision, ...folder },
    // Where kubectl puts an object that names no namespace. Without one, Argo CD syncs nothing.
    destination: { ...destination, namespace: 'default' },
    syncPolicy: {
      automated: (options.automated ?? true) ? { prune: true, selfHeal: true } : undefined,
      // As the bootstrap script applies them, and the only way to take over kubeadm's objects.
      syncOptions: ['ServerSideApply=true'],
    },
  };
}

export function metadataOf(
  place: ErrorContext,
  options: ArgoCdOptions,
  name: string,
): { name: string; namespace: string } {
  return {
    name: requireObjectName(place, 'name', name),
    namespace: requireShortName(place, 'namespace', options.namespace ?? 'argocd'),
  };
}
