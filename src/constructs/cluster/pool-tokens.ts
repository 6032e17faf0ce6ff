import { Data } from '../../core/data';
import { errorAt, ErrorContext, invalid, requireList, requireMatch } from '../../core/errors';
import { HOST_PATH } from '../../model/host-paths';
import { SECRET } from '../../model/placeholder';
import { POOL_TOKEN_KEY } from '../../model/pool-tokens';
import { ClusterAssembly } from '../../synth/assembly';
import { tokenSecret } from '../../upstream/bootstrap-token';

/** The pools' own tokens, as Secrets that the control planes can publish. */
export class PoolTokens {
  private readonly ids: string[] = [];

  constructor(
    private readonly place: ErrorContext,
    private readonly assembly: ClusterAssembly,
  ) {}

  /** Adds a pool's tokens, and gives the placeholder of the one that its machines join with. */
  public add(pool: string, names: string[]): string {
    const field = `the pool ${pool}: joinTokens`;
    for (const name of requireList(this.place, field, names, '["v1"]')) {
      if (name.includes('.')) {
        // It may be a token, so it is not shown.
        const remedy = 'Give a name such as "v1". The token itself is in the secrets file.';
        throw errorAt(this.place, `${field} cannot have a name with a dot. ${remedy}`);
      }
      const remedy = 'Use letters, digits, "-" and "_", such as "v1".';
      requireMatch(this.place, field, name, /^[\w-]+$/, remedy);
    }
    if (new Set(names).size < names.length) {
      throw invalid(this.place, field, names, 'Name each token once.');
    }
    if (this.ids.length === 0) {
      this.addFiles();
    }
    this.ids.push(...names.map((name) => `${pool}.${name}`));
    return SECRET.poolToken(`${pool}.${names[0]}`, 'token');
  }

  /** They are not among kubeadm's bootstrapTokens, or publishing one would revive the shared token too. */
  private addFiles(): void {
    const content = (): Data[] => [...this.ids].sort().map(secretOf);
    for (const host of this.assembly.hosts.values()) {
      if (host.role === 'control-plane') {
        host.addFile(this.place, { path: HOST_PATH.poolTokens, content, effects: {} });
      }
    }
    this.assembly.initNode?.addFile(this.place, {
      path: `${HOST_PATH.bootstrapSecrets}/pool-tokens.yaml`,
      content,
      effects: { firstBootOnly: true },
    });
  }
}

function secretOf(id: string): Data {
  return tokenSecret(
    [SECRET.poolToken(id, 'id'), SECRET.poolToken(id, 'secret')],
    { description: `The pool token ${id}.` },
    { labels: { [POOL_TOKEN_KEY]: 'true' }, annotations: { [POOL_TOKEN_KEY]: id } },
  );
}
