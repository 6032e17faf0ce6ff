// The steps of --renew-certificates and --reboot, which follow from no change of the description.
import { mapConcurrently } from '../../core/concurrency';
import { shellWord } from '../../core/shell';
import { Host } from '../../model/host';
import { KUBE_VIP_MANIFEST } from '../../model/host-paths';
import { RENEWAL, renewalConfigOf } from '../../model/renewal';
import { SingleAction, when } from '../plan/actions/action';
import { controlPlanePods } from '../plan/actions/pods';
import { Machine, machineOf } from '../plan/actions/ssh';
import { checkOtherApiServers, settle, waitForPod } from '../plan/steps/pods';
import { Transition } from '../plan/transition';
import { LiveChange } from '../remote/change';
import { LoginError, placeOf } from '../remote/connections';
import { BOOT_ID } from '../remote/facts';
import { Found, HOSTS_AT_ONCE } from '../remote/survey';
import { within } from './poll';
import { Recorder } from './recorder';
import { Session } from './session';
import { Step, stepOn, task, Task } from './step';

const REBOOT_SECONDS = 1200;

/** All files first: once they have expired, no control plane is healthy until the others have theirs. */
export function renewalSteps(
  { connections }: Session,
  { transitions: [transition], staying }: LiveChange,
  recorder: Recorder,
  isAsked: boolean,
): Step[] {
  const { after: cluster } = transition;
  const unfinished = staying
    .filter(({ found }) => found.facts?.record?.renewing)
    .map(({ found }) => found.host);
  const hosts = isAsked
    ? transition.retainedAs('control-plane').map(({ after }) => after)
    : unfinished;
  const pods = controlPlanePods(cluster);
  const forgetTimerRun = [
    `rm -f ${shellWord(`${cluster.certificatesDir}/${RENEWAL.unfinished}`)}`,
    `! systemctl is-failed --quiet ${RENEWAL.service} || systemctl reset-failed ${RENEWAL.service}`,
  ].join('\n');
  const renew = (host: Host): Step =>
    stepOn(host, "Renew kubeadm's certificates", [
      recorder.amend(host, { renewing: 'yes' }),
      { type: 'renew-certificates', on: machineOf(host), config: renewalConfigOf(host) },
    ]);
  const restart = (host: Host): Step => {
    const on = machineOf(host);
    const hasKubeVip = host.files.has(KUBE_VIP_MANIFEST);
    const actions = [
      ...whileOthersAreUp(transition, host),
      ...pods.flatMap((pod): SingleAction[] => [
        { type: 'restart-pod', on, pod },
        waitForPod(cluster, host, pod),
      ]),
      { type: 'restart-kube-vip', on } as const,
      task("end the timer's unfinished renewal", () => connections.run(on, forgetTimerRun)),
      recorder.amend(host, { renewing: undefined }),
      ...settle(transition),
    ];
    return stepOn(host, 'Restart what uses the certificates', actions, {
      restarts: [...pods, ...(hasKubeVip ? ['kube-vip'] : [])],
    });
  };
  return [...hosts.map(renew), ...hosts.map(restart)];
}

/** Each record has the boot that is to end, so a run that was stopped goes on with the machines that are left. */
export function rebootSteps(
  session: Session,
  { transitions: [transition], staying }: LiveChange,
  recorder: Recorder,
): Step[] {
  const all = ['etcd', 'control-plane', 'worker', 'pool'].flatMap((role) =>
    staying.map(({ found }) => found).filter(({ host }) => host.role === role),
  );
  const left = all.filter(({ facts }) => facts?.record?.reboot);
  const mark = all.map(({ host, facts }) => recorder.amend(host, { reboot: facts?.bootId }));
  const reboot = ({ host, facts }: Found): Step => {
    const on = machineOf(host);
    const boot = facts?.record?.reboot ?? facts?.bootId ?? '';
    const isDue = boot === facts?.bootId;
    const actions = [
      ...(isDue
        ? [
            ...whileOthersAreUp(transition, host),
            ...when(host.node, { type: 'drain', on }),
            rebootTask(session, on, boot),
          ]
        : []),
      ...when(host.role === transition.memberRole, waitForPod(transition.after, host, 'etcd')),
      ...when(host.role === 'control-plane', waitForPod(transition.after, host, 'kube-apiserver')),
      ...when(
        host.node,
        { type: 'wait-for-new-boot', on, earlier: boot },
        { type: 'wait-for-node', on },
      ),
      recorder.amend(host, { reboot: undefined }),
      ...when(host.node, { type: 'uncordon', on }),
      ...(host.role === 'control-plane' ? settle(transition) : []),
    ];
    return stepOn(host, isDue ? 'Reboot' : 'Finish the reboot', actions, {
      restarts: isDue ? ['the machine'] : [],
      subject: { host, effect: 'restart' },
    });
  };
  const markAll = task('write the records', () =>
    mapConcurrently(mark, HOSTS_AT_ONCE, (each) => each.run()),
  );
  return left.length > 0
    ? left.map(reboot)
    : [stepOn(undefined, 'Note which machines are to reboot', [markAll]), ...all.map(reboot)];
}

function rebootTask({ connections, options }: Session, on: Machine, boot: string): Task {
  return task('reboot', async () => {
    // The connection may end before the command has answered.
    await connections
      .run(on, 'systemctl reboot')
      .catch((error) => (error instanceof LoginError ? '' : Promise.reject(error)));
    const isBack = async (): Promise<boolean> =>
      (await connections.run(on, `cat ${BOOT_ID}`).catch(() => boot)).trim() !== boot;
    const seconds = Math.max(options.timeout, REBOOT_SECONDS);
    if (!(await within(seconds, isBack))) {
      throw new Error(`${placeOf(on)} was not back within ${seconds} s.`);
    }
  });
}

function whileOthersAreUp(transition: Transition, host: Host): SingleAction[] {
  return [
    ...when(host.role === transition.memberRole, waitForPod(transition.after, host, 'etcd')),
    ...(host.role === 'control-plane' ? checkOtherApiServers(transition, host) : []),
  ];
}
