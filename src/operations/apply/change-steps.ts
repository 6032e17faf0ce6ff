import { folderId } from '../../model/load/folder-id';
import { usesSharedToken } from '../../model/pool-tokens';
import { parseDuration } from '../../upstream/go';
import { stepsOf } from '../plan/steps';
import { losesOwnToken, tokenTtlOf } from '../plan/transition';
import { LiveChange } from '../remote/change';
import { differingTokenProblem, poolTokenState } from '../remote/pool-tokens';
import { Survey } from '../remote/survey';
import { refuseFor } from './refuse';
import { despiteMembersDown, etcdRepairs } from './repairs';
import { Session } from './session';
import { has, Step } from './step';

/** The plan's steps, less what the hosts show to be done and with what they show to be broken. */
export async function changeSteps(
  session: Session,
  change: LiveChange,
  { first, addOns, last }: Record<'first' | 'addOns' | 'last', Step[]>,
): Promise<Step[]> {
  const { survey } = change;
  const poolTokens =
    survey.api && (await poolTokenState(survey.api, survey.cluster.model, session.secrets));
  // Replacing it would shut out every machine of the pool's present template.
  refuseFor(poolTokens?.differing.map((id) => differingTokenProblem(id).join(' ')) ?? []);
  const steps = stepsOf<Step>(change.transitions, change.hostChanges, {
    publishesToken: await poolsNeedToken(session, change),
    poolTokens,
    isApiDown: !survey.api,
    resumes:
      survey.store.started.length > 0 &&
      survey.machines.some(
        ({ facts }) =>
          facts?.record?.targets.length || facts?.record?.folder === folderId(survey.cluster),
      ),
    addOns,
    last,
  });
  const hasWork = steps.some(({ subject }) => subject && subject.effect !== 'prepare');
  return [...etcdRepairs(change), ...first, ...despiteMembersDown(steps, survey)]
    .filter((step) => !isUpgradedAlready(step, survey) && (hasWork || !has(step, 'snapshot-etcd')))
    .map((step) => awaitingReady(step, canBeReady(survey)));
}

/** The shared token is in the user data of pools that have no other. It is published again only if it is meant to last. */
async function poolsNeedToken(
  { secrets: { bootstrapToken } }: Session,
  change: LiveChange,
): Promise<boolean> {
  const { api, cluster } = change.survey;
  const [oldTtl, ttl] = [change.current, cluster].map(({ model }) => tokenTtlOf(model));
  if (!api || !bootstrapToken || !cluster.model.hostsWithRole('pool').some(usesSharedToken)) {
    return false;
  }
  const isLasting = parseDuration(ttl ?? '24h') === 0;
  return (
    change.joining.some((host) => host.role === 'pool' && usesSharedToken(host)) ||
    losesOwnToken(change.transitions[0]) ||
    oldTtl !== ttl ||
    (isLasting && (await api.tokenExpiry(bootstrapToken)) !== 'never')
  );
}

/** kubeadm does more after it has moved the pods, so they alone do not show that it finished. */
function isUpgradedAlready(step: Step, { machines, cluster }: Survey): boolean {
  const facts = machines.find(({ host }) => host === step.subject?.host)?.facts;
  return (
    step.subject?.effect === 'prepare' &&
    has(step, 'kubeadm-upgrade') &&
    facts?.record?.upgraded === folderId(cluster) &&
    facts.podVersions.every(({ text }) => text === cluster.model.version?.text)
  );
}

/** Without a pod network, no node becomes Ready. */
export function canBeReady({ cluster, machines, nodes }: Survey): boolean {
  return (
    !!cluster.record.cni ||
    !!nodes?.some(({ isReady }) => isReady) ||
    machines.some(({ facts }) => facts?.hasCni)
  );
}

/** Drops the step's waits for a Ready node if there is no pod network. */
export function awaitingReady(step: Step, hasNetwork: boolean): Step {
  return {
    ...step,
    actions: step.actions.filter(({ type }) => hasNetwork || type !== 'wait-for-node'),
  };
}
