import { Dialogue } from '../../core/io';
import { openCluster, openEarlier } from '../remote/cluster';
import { RenderedHosts } from '../remote/rendered';
import { checkReplaced, isNewCluster } from './checks';
import { converge } from './converge';
import { createCluster } from './create';
import { ApplyOptions } from './options';
import { rollBack } from './rollback';
import { Session } from './session';
import { surveyOnceUp } from './settled-survey';

/** Takes the hosts of one cluster from whatever they have to what its folder says. */
export async function apply(
  path: string,
  options: ApplyOptions,
  dialogue: Dialogue,
): Promise<void> {
  const cluster = openCluster(path);
  const from = options.from === undefined ? undefined : openEarlier(options.from, path, cluster);
  checkReplaced(cluster, options.replace ?? []);
  await Session.during(cluster, options, dialogue, async (session) => {
    const looking = { from, adopt: options.adopt };
    if (options.rollback) {
      return rollBack(session, await session.survey(cluster, looking), options);
    }
    const rendered = await RenderedHosts.of(cluster, session.secrets);
    const survey = await surveyOnceUp(session, cluster, looking);
    return isNewCluster(survey)
      ? createCluster(session, survey, rendered)
      : converge(session, survey, rendered, options, from);
  });
}
