import { Refusal } from '../../core/errors';
import { machineOf } from '../plan/actions/ssh';
import { emptyPlan } from '../plan/cluster-plan';
import { EncryptionChange } from '../plan/encryption';
import { waitForPod } from '../plan/steps/pods';
import { Transition } from '../plan/transition';
import { APPLY_SETTINGS, isHealthy } from '../remote/change';
import { RenderedHosts } from '../remote/rendered';
import { Survey } from '../remote/survey';
import { converge } from './converge';
import { ApplyOptions } from './options';
import { reviewOf } from './review';
import { Runner } from './runner';
import { Session } from './session';
import { surveyOnceUp } from './settled-survey';
import { stepOn } from './step';

/**
 * Undoes an unfinished run. A host that it left down first gets its files back, which needs no API.
 * The rest is an ordinary change to the folder that the cluster was at, with the usual refusals.
 */
export async function rollBack(
  session: Session,
  survey: Survey,
  options: ApplyOptions,
): Promise<void> {
  const { store } = survey;
  const earlier = store.current;
  const isUnfinished =
    store.started.length > 0 || survey.machines.some(({ facts }) => facts?.record?.targets.length);
  if (!earlier || !isUnfinished) {
    throw new Refusal(
      'there is no unfinished change to roll back. To undo one that finished, revert it, synthesize, and run apply.',
    );
  }
  const rendered = await RenderedHosts.of(earlier, session.secrets);
  const isOneWay = store.started.some((target) => {
    const transition = new Transition(earlier, target, APPLY_SETTINGS);
    return transition.upgrade || new EncryptionChange(transition).isOneWay;
  });
  const down = survey.machines
    .filter(({ facts }) => facts?.hasUndo && facts.record?.targets.length)
    .filter((found) => !isHealthy(found));
  const steps = (isOneWay ? [] : down).map(({ host }) => {
    const pod = host.role === 'etcd' ? 'etcd' : 'kube-apiserver';
    return stepOn(
      host,
      'Put the earlier files back',
      [{ type: 'restore-files', on: machineOf(host) }, waitForPod(earlier.model, host, pod)],
      { restarts: [pod] },
    );
  });
  if (steps.length > 0) {
    const notes = ['Once these hosts are up, the rest of the unfinished run is planned.'];
    session.say(...reviewOf({ ...emptyPlan(earlier.record.name, 'changed'), notes }, steps));
    if (!(await session.confirm('Roll these hosts back?'))) {
      return;
    }
    await new Runner(
      session,
      rendered,
      down[0].host,
      'Run "cdk8s-kubeadm status" to see what is wrong.',
    ).run(steps);
  }
  await converge(
    session,
    await surveyOnceUp(session, earlier, { adopt: options.adopt }),
    rendered,
    options,
  );
}
