// How the machines differ from the description. It is judged as apply would, so the two agree.
import { groupBy } from '../../core/collections';
import { Refusal } from '../../core/errors';
import { listed } from '../../core/wording';
import { ADD_ONS_UNIT } from '../../model/helm';
import { stuckLearners } from '../apply/repairs';
import { changedReleases } from '../plan/steps/add-ons';
import { updateHost } from '../plan/steps/host';
import { LiveChange } from '../remote/change';
import { RenderedHosts } from '../remote/rendered';
import { Found, foundAs, isInCluster, Survey } from '../remote/survey';
import { problem, Problem, runApply } from './report';

export async function syncProblems(
  survey: Survey,
  rendered: RenderedHosts | undefined,
): Promise<Problem[]> {
  const outside = survey.machines.flatMap(standingProblems);
  if (!foundAs(survey, 'control-plane').some(isInCluster)) {
    return outside;
  }
  try {
    const change = new LiveChange(survey, {
      replace: new Set(),
      settleSeconds: 0,
      adopts: true,
      renderedOf: rendered && ((host) => rendered.checksumsOf(host)),
    });
    return [...outside, ...hostProblems(change), ...(await clusterProblems(change))];
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    return [
      ...outside,
      problem('behind', undefined, `The description differs: ${error.message}`, runApply('--from')),
    ];
  }
}

function standingProblems({ host, standing, facts, problem: message }: Found): Problem[] {
  if (message !== undefined) {
    return [
      problem(
        standing,
        host,
        message,
        standing === 'unreachable'
          ? 'Bring it back, or take it out of the description and apply.'
          : 'Nothing else was checked there.',
      ),
    ];
  }
  if (facts?.record?.restoring) {
    return [
      problem(
        'unfinished',
        host,
        'A restore did not finish.',
        'Run "cdk8s-kubeadm restore" again.',
      ),
    ];
  }
  if (standing !== 'member') {
    return [
      problem(
        'not-joined',
        host,
        standing === 'blank' ? 'It is blank.' : 'It has not finished joining.',
        `${runApply()} If no control plane is left, run "cdk8s-kubeadm restore".`,
      ),
    ];
  }
  return facts?.record
    ? []
    : [
        problem(
          'unrecorded',
          host,
          'It has no record of what was written to it.',
          runApply('--adopt'),
        ),
      ];
}

function* hostProblems(change: LiveChange): Iterable<Problem> {
  const changesOf = groupBy(change.hostChanges, ({ after }) => after);
  for (const {
    found: { host, facts },
    start,
  } of change.staying) {
    for (const path of start.drifted) {
      const what = facts?.checksums.has(path) ? 'has drifted from what was written' : 'is missing';
      yield problem(
        'drift',
        host,
        `${path} ${what}.`,
        `Put the edit into the description if you want to keep it. ${runApply('--overwrite-drift')}`,
      );
    }
    const tasks = (changesOf.get(host) ?? []).flatMap((each) => [
      ...updateHost(each).map(({ title }) => title),
      ...(each.firewall.length > 0 ? ['Load the new firewall rules'] : []),
    ]);
    if (facts?.record?.targets.length) {
      yield problem(
        'unfinished',
        host,
        'A run did not finish here.',
        `${runApply()} To go back instead, add --rollback.`,
      );
    } else if (tasks.length > 0) {
      yield problem(
        'behind',
        host,
        `A change has not reached it. To do: ${listed(tasks).toLowerCase()}.`,
        `${runApply()} If you have rolled that change back, revert the description instead.`,
      );
    }
    if (facts?.record?.renewing) {
      yield problem(
        'unfinished',
        host,
        'Its pods have yet to restart with the renewed certificates.',
        runApply(),
      );
    }
    if (facts?.record?.reboot) {
      yield problem(
        'unfinished',
        host,
        'A round of reboots did not finish here.',
        runApply('--reboot'),
      );
    }
  }
  for (const { host, reason } of change.skipped.filter((each) =>
    change.survey.machines.some((found) => found.host === each.host && found.standing === 'member'),
  )) {
    yield problem('behind', host, reason, 'Until then, apply leaves it out.');
  }
  for (const host of change.leaving) {
    yield problem(
      'behind',
      host,
      'The description no longer has this machine, and it has not been removed.',
      runApply(),
    );
  }
}

async function clusterProblems({ survey, transitions }: LiveChange): Promise<Problem[]> {
  const { cluster, store, api } = survey;
  const problems = stuckLearners(survey).map(({ peerUrl }) =>
    problem(
      'etcd-learner',
      undefined,
      `etcd has a learner at ${peerUrl} that is stuck, and blocks every join.`,
      runApply(),
    ),
  );
  if (!api) {
    problems.push(
      problem(
        'api',
        undefined,
        'The API does not answer at the endpoint, so the nodes, pools and manifests were not checked.',
        'Fix the API servers, or the load balancer before them.',
      ),
    );
  }
  if (store.started.length > 0) {
    problems.push(
      problem(
        'unfinished',
        undefined,
        'The last run did not finish.',
        `${runApply()} If that run asked you to merge, do so first.`,
      ),
    );
  }
  for (const { host } of survey.machines.filter(({ facts }) => facts?.addOns === 'pending')) {
    const remedy = `See "journalctl -u ${ADD_ONS_UNIT}" there. A chart may be waiting for a worker.`;
    problems.push(problem('unfinished', host, 'It is still installing the add-ons.', remedy));
  }
  if (changedReleases(transitions[0]).length > 0) {
    problems.push(
      problem('behind', undefined, 'A change of a Helm release has not been applied.', runApply()),
    );
  }
  if (api && !(await api.hasManifests(cluster))) {
    problems.push(
      problem(
        'behind',
        undefined,
        'The objects in the cluster differ from the manifests.',
        `${runApply()} If Argo CD tracks them, merge and let it sync instead.`,
      ),
    );
  }
  return problems;
}
