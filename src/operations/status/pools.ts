import { HOST_PATH } from '../../model/host-paths';
import { ownTokenOf } from '../../model/pool-tokens';
import { Api } from '../remote/api';
import { differingTokenProblem, poolTokenState } from '../remote/pool-tokens';
import { Survey } from '../remote/survey';
import { timeText } from '../secrets/authority';
import { SecretsFile } from '../secrets/secrets-file';
import { PoolStatus, problem, Problem, runApply } from './report';

/** Whether new machines can join each pool, and whether a token that should not still works. */
export async function judgePools(
  survey: Survey,
  secrets: SecretsFile | undefined,
): Promise<{ pools: PoolStatus[]; problems: Problem[] }> {
  const { cluster, machines, api } = survey;
  if (!api) {
    return { pools: [], problems: [] };
  }
  const { missing, unrevoked, differing } = await poolTokenState(api, cluster.model, secrets);
  const shared = await sharedTokenExpiry(survey, api);
  const pools = cluster.model.hostsWithRole('pool').flatMap((pool): PoolStatus[] => {
    const token = ownTokenOf(pool);
    const own = token && (missing.includes(token) ? 'gone' : 'never');
    const expiry = own || shared;
    const status = {
      name: pool.name,
      machines: machines.filter(({ host }) => host.name === pool.name).length,
      canJoin: expiry !== 'gone',
      token,
      tokenExpires: expiry instanceof Date ? timeText(expiry) : undefined,
    };
    return expiry ? [status] : [];
  });
  const ofPool = (host: string, message: string, remedy: string): Problem => ({
    ...problem('pool-token', undefined, message, remedy),
    host,
  });
  const problems = [
    ...pools
      .filter(({ canJoin, token }) => !canJoin && !token)
      .map(({ name }) =>
        ofPool(
          name,
          'The shared bootstrap token is gone, so no new machine can join.',
          `Give the pool joinTokens, or set kubeadm.tokenTtl to '0s'. ${runApply()}`,
        ),
      ),
    ...missing.map((id) =>
      ofPool(
        id.slice(0, id.lastIndexOf('.')),
        `The cluster lacks the token ${id}, so no machine can join with it.`,
        runApply(),
      ),
    ),
    ...unrevoked.map((id) =>
      problem(
        'unrevoked-token',
        undefined,
        `The pool token ${id} has left the description, and machines can still join with it.`,
        runApply(),
      ),
    ),
    ...differing.map((id) => problem('secrets', undefined, ...differingTokenProblem(id))),
  ];
  return { pools, problems };
}

/** The shared token is the one in a control plane's own files. */
async function sharedTokenExpiry(
  { cluster, machines }: Survey,
  api: Api,
): Promise<Date | 'never' | 'gone' | undefined> {
  const configs = machines
    .filter(({ host, standing }) => host.role === 'control-plane' && standing === 'member')
    .map(({ facts }) => facts?.texts.get(HOST_PATH.kubeadmConfig));
  const token = /token: *["']?(\w{6}\.\w{16})/.exec(configs.join('\n'))?.[1];
  return token && cluster.model.hostsWithRole('pool').length > 0
    ? api.tokenExpiry(token)
    : undefined;
}
