import { ClusterModel } from '../../model/cluster';
import { POOL_TOKEN_KEY, poolTokensOf } from '../../model/pool-tokens';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { PoolTokenChange } from '../plan/transition';
import { SecretsFile } from '../secrets/secrets-file';
import { Api } from './api';

/** How the pools' tokens in the cluster differ from the description. */
interface PoolTokenState extends PoolTokenChange {
  /** The ids under which the secrets file has another token. */
  readonly differing: string[];
}

interface TokenSecret {
  metadata: { name: string; annotations?: Record<string, string> };
  data?: Record<string, string>;
}

export async function poolTokenState(
  api: Pick<Api, 'kubectl'>,
  cluster: ClusterModel,
  secrets: SecretsFile | undefined,
): Promise<PoolTokenState> {
  const { items }: { items: TokenSecret[] } = JSON.parse(
    await api.kubectl(`-n ${SYSTEM_NAMESPACE} get secrets -l ${POOL_TOKEN_KEY} -o json`),
  );
  const published = items.map(({ metadata, data }) => ({
    id: metadata.annotations?.[POOL_TOKEN_KEY] ?? metadata.name,
    token: ['token-id', 'token-secret']
      .map((key) => Buffer.from(data?.[key] ?? '', 'base64').toString())
      .join('.'),
  }));
  const [ids, wanted] = [published.map(({ id }) => id), poolTokensOf(cluster)];
  return {
    missing: wanted.filter((id) => !ids.includes(id)),
    unrevoked: ids.filter((id) => !wanted.includes(id)),
    differing: wanted.filter((id) =>
      published.some(
        (each) => each.id === id && each.token !== (secrets?.poolTokens.get(id) ?? each.token),
      ),
    ),
  };
}

export function differingTokenProblem(id: string): [message: string, remedy: string] {
  return [
    `The cluster has another pool token ${id} than the secrets file.`,
    'Use the secrets file that has it. To replace a token, give joinTokens a new name.',
  ];
}
