import { ClusterFolder } from '../../model/load/cluster-folder';
import { isHealthy } from '../remote/change';
import { foundAs, Survey, SurveyOptions } from '../remote/survey';
import { within } from './poll';
import { isEtcdFull } from './repairs';
import { Session } from './session';

const START_SECONDS = 90;

/** An API server may be starting, as after a reboot or a run that was killed. */
export async function surveyOnceUp(
  session: Session,
  cluster: ClusterFolder,
  options: SurveyOptions,
): Promise<Survey> {
  let survey = await session.survey(cluster, options);
  const isUp = (): boolean => {
    const running = foundAs(survey, 'control-plane').filter(
      ({ standing }) => standing === 'member',
    );
    return running.length === 0 || isEtcdFull(survey) || (!!survey.api && running.every(isHealthy));
  };
  if (!isUp()) {
    session.say('Waiting for the API servers.');
    await within(Math.min(session.options.timeout, START_SECONDS), async () => {
      survey = await session.survey(cluster, options);
      return isUp();
    });
  }
  return survey;
}
