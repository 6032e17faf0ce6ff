import { shellWord, shellWords } from '../../../core/shell';
import { helmCommands, HelmRelease } from '../../../model/helm';
import { BashTable, Workspace } from './ssh';

/** What runs on the operator's own machine. */
export type OperatorAction =
  | { readonly type: 'renew-token' }
  /** It keeps those that the secrets file has already. */
  | { readonly type: 'add-pool-tokens'; readonly ids: string[] }
  /** Unless the secrets file has it already. */
  | { readonly type: 'add-encryption-key'; readonly name: string }
  /** It fails unless the folder is still the one with this id. */
  | { readonly type: 'render'; readonly folderId: string }
  | { readonly type: 'upgrade-helm-releases'; readonly releases: HelmRelease[] }
  | { readonly type: 'sleep'; readonly seconds: number };

export const OPERATOR_BASH: BashTable<OperatorAction> = {
  'renew-token': (_, workspace) => editSecretsFile(workspace, '--renew-token'),
  'add-pool-tokens': ({ ids }, workspace) =>
    editSecretsFile(workspace, ...ids.flatMap((id) => ['--add-pool-token', id])),
  'add-encryption-key': ({ name }, workspace) => {
    const hasKey = `grep -qE ${shellWord(`^ +"?${name}"?:`)} ${shellWord(workspace.secrets)}`;
    return `${hasKey} || ${editSecretsFile(workspace, '--add-encryption-key', name)}`;
  },
  render: ({ folderId }, workspace) =>
    cli(
      'render',
      workspace.dist,
      '--secrets',
      workspace.secrets,
      '--out',
      renderedFolder(workspace),
      '--expect',
      folderId,
    ),
  'upgrade-helm-releases': ({ releases }, { cluster, dist }) => [
    `export KUBECONFIG=$PWD/${cluster}.kubeconfig`,
    ...releases.flatMap((release) => helmCommands(release, dist)),
  ],
  sleep: ({ seconds }) => `sleep ${seconds}`,
};

export function renderedFolder({ cluster }: Workspace): string {
  return `rendered/${cluster}`;
}

function editSecretsFile({ dist, secrets }: Workspace, ...options: string[]): string {
  return cli('secrets', dist, '--out', secrets, ...options);
}

function cli(...args: string[]): string {
  return shellWords(['npx', 'cdk8s-kubeadm', ...args]);
}
