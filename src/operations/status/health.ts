// How a machine of the cluster is doing, whatever the description says.
import { unique } from '../../core/collections';
import { shellWords } from '../../core/shell';
import { listed } from '../../core/wording';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { RENEWAL } from '../../model/renewal';
import { SNAPSHOT_UNIT } from '../../model/snapshots';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { unitsAmong } from '../plan/actions/files';
import { machineOf, nameOf } from '../plan/actions/ssh';
import { Connections } from '../remote/connections';
import { Found, Survey } from '../remote/survey';
import { askCertificates, certificateProblems, certificatesIn } from './certificates';
import { HostStatus, problem, Problem, runApply } from './report';
import { ASK_NEWEST_SNAPSHOT, ASK_SNAPSHOT_DELAY, snapshotProblems } from './snapshots';

const ETCD_DEFAULT_QUOTA = 2 * 2 ** 30;
const NEARLY_FULL = 0.9;
const CONSEQUENCES: Record<string, string> = {
  [RENEWAL.service]: 'the renewal of its certificates is not finished',
  [SNAPSHOT_UNIT.service]: 'the last snapshot of etcd was not taken',
  [SNAPSHOT_UNIT.shipping]: 'a snapshot of etcd is only on this host',
};

export async function healthOf(
  connections: Connections,
  survey: Survey,
  found: Found,
): Promise<{ status: HostStatus; problems: Problem[] }> {
  const { host, standing, facts } = found;
  const { model } = survey.cluster;
  const basics = {
    name: nameOf(host),
    role: host.role,
    address: machineOf(host).named?.address,
    standing,
  };
  if (!facts || standing !== 'member') {
    return { status: { ...basics, certificates: [] }, problems: [] };
  }
  const units = unique([
    'kubelet.service',
    ...unitsAmong([...facts.checksums.keys()].filter((path) => host.files.has(path))),
  ]);
  const answers = await connections.ask(machineOf(host), {
    units: `systemctl show -p Id,ActiveState,UnitFileState,Type,RemainAfterExit ${shellWords(units)}`,
    certificates: askCertificates(model, host),
    snapshot: ASK_NEWEST_SNAPSHOT,
    snapshotDelay: ASK_SNAPSHOT_DELAY,
  });
  const [, age, snapshotPath] = /^(\d+) (.+)/.exec(answers.snapshot) ?? [];
  const certificates = certificatesIn(answers.certificates);
  const status: HostStatus = {
    ...basics,
    kubeletVersion: (survey.nodes?.find(({ name }) => name === facts.nodeName) ?? facts)
      .kubeletVersion?.text,
    controlPlaneVersion: facts.podVersions.at(0)?.text,
    certificates: certificates.map(({ path, daysLeft }) => ({
      path,
      daysLeft: Math.floor(daysLeft),
    })),
    lastSnapshot: age === undefined ? undefined : { path: snapshotPath, ageSeconds: Number(age) },
    etcd: facts.etcd && {
      healthy: facts.etcd.hasLeader && facts.etcd.alarms.length === 0,
      bytes: facts.etcd.bytes,
      alarms: facts.etcd.alarms,
    },
  };
  return {
    status,
    problems: [
      ...programProblems(survey, found, status),
      ...unitProblems(host, answers.units),
      ...snapshotProblems(host, answers.snapshotDelay),
      ...certificateProblems(model, host, certificates),
      ...etcdProblems(model, found),
    ],
  };
}

function* programProblems(
  { cluster, nodes }: Survey,
  { host, facts }: Found,
  status: HostStatus,
): Iterable<Problem> {
  const wanted = cluster.model.version?.text;
  const node = nodes?.find(({ name }) => name === facts?.nodeName);
  const others = unique([status.kubeletVersion, status.controlPlaneVersion]).flatMap((version) =>
    version && version !== wanted ? version : [],
  );
  if (others.length > 0) {
    yield problem(
      'version',
      host,
      `It runs ${listed(others)}, and the description says ${wanted}.`,
      `${runApply()} If it was upgraded by hand, describe that version.`,
    );
  }
  if (host.role === 'control-plane' && !facts?.isApiReady) {
    yield problem(
      'api-server',
      host,
      'Its API server is not ready.',
      `Its log is under /var/log/pods. After an unfinished run: ${runApply('--rollback')}`,
    );
  }
  if (host.node && nodes && !node?.isReady) {
    yield problem(
      'node',
      host,
      node ? 'Its node is not Ready.' : 'It has no Node.',
      node ? 'See "journalctl -u kubelet" there, and that the pod network runs.' : runApply(),
    );
  }
  if (node?.isLeftCordoned) {
    yield problem('cordoned', host, 'A run drained it, and did not uncordon it.', runApply());
  }
}

function* unitProblems(host: Host, listing: string): Iterable<Problem> {
  for (const entry of listing.trim().split('\n\n')) {
    const {
      Id: unit,
      ActiveState: state,
      UnitFileState: enabled,
      Type: type,
      RemainAfterExit: remains,
    } = Object.fromEntries(entry.split('\n').map((line) => line.split('=')));
    const isMeantToRun =
      unit === 'kubelet.service' ||
      host.record.files[`${DEFAULT_PATH.systemdUnits}/${unit}`]?.effects?.restarts?.includes(unit);
    // A one-shot service is inactive once it has done its work, unless it remains after its exit.
    const isStopped = state === 'inactive' && (type !== 'oneshot' || remains === 'yes');
    if (state === 'failed') {
      yield problem(
        'unit',
        host,
        `${unit} has failed${unit in CONSEQUENCES ? `, so ${CONSEQUENCES[unit]}` : ''}.`,
        `See "journalctl -u ${unit}" there, fix the cause, and run "systemctl restart ${unit}".`,
      );
    } else if (isMeantToRun && (isStopped || enabled === 'disabled')) {
      yield problem(
        'unit',
        host,
        `${unit} is ${isStopped ? 'stopped' : 'disabled'}.`,
        `Run "systemctl enable --now ${unit}" there.`,
      );
    }
  }
}

function* etcdProblems(cluster: ClusterModel, { host, facts }: Found): Iterable<Problem> {
  const { hasLeader = true, alarms = [], bytes = 0 } = facts?.etcd ?? {};
  const quota =
    Number(cluster.programsNamed('etcd')[0]?.flags.value('quota-backend-bytes')) ||
    ETCD_DEFAULT_QUOTA;
  if (!hasLeader) {
    yield problem(
      'etcd',
      host,
      'Its etcd member is down, or has no quorum.',
      `Bring the members that are down back. For one that is lost: ${runApply('--replace')} If most are lost, run "cdk8s-kubeadm restore".`,
    );
  }
  if (alarms.includes('NOSPACE')) {
    yield problem(
      'etcd-full',
      host,
      'etcd is full, and refuses writes.',
      `${runApply()} It frees what it can. If that is too little, raise etcd.quotaBytes first.`,
    );
  } else if (bytes > quota * NEARLY_FULL) {
    yield problem(
      'etcd-full',
      host,
      'etcd is nearly full.',
      'Run "etcd-care defragment" there, or raise etcd.quotaBytes.',
    );
  }
  if (alarms.includes('CORRUPT')) {
    yield problem(
      'etcd-corrupt',
      host,
      'etcd has found that its members differ.',
      'Run "cdk8s-kubeadm restore" with a snapshot from before the alarm.',
    );
  }
}
