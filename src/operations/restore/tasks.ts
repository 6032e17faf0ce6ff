import { createReadStream } from 'node:fs';
import { unique } from '../../core/collections';
import { shellWord, shellWords } from '../../core/shell';
import { Member } from '../../model/etcd-member';
import { Host } from '../../model/host';
import { ETCD_MANIFEST, HOST_PATH, STOPPED_ETCD_MANIFEST } from '../../model/host-paths';
import { urlText } from '../../model/urls';
import { DEFAULT_PATH, SYSTEM_NAMESPACE, TAINT_KEY } from '../../upstream/defaults';
import { writeSharedKeys } from '../apply/create';
import { Session } from '../apply/session';
import { Step, task, Task } from '../apply/step';
import { when } from '../plan/actions/action';
import {
  certificateFiles,
  controlPlanePods,
  findProcess,
  manifestOf,
  Pod,
} from '../plan/actions/pods';
import { machineOf } from '../plan/actions/ssh';
import { runPhase } from '../plan/steps/phases';
import { Api } from '../remote/api';
import { lastingFiles } from '../remote/drift';
import { Found, foundAs, Survey } from '../remote/survey';
import { SharedKeys } from '../secrets/shared-keys';
import { Snapshot } from './snapshot';

export interface Rebuild {
  readonly session: Session;
  readonly survey: Survey;
  readonly keys: SharedKeys;
  readonly hasNewKeys: boolean;
  /** Absent when an external etcd keeps its data. */
  readonly snapshot?: Snapshot;
}

const KUBECONFIGS = [
  DEFAULT_PATH.adminKubeconfig,
  DEFAULT_PATH.superAdminKubeconfig,
  DEFAULT_PATH.kubeletKubeconfig,
  DEFAULT_PATH.controllerManagerKubeconfig,
  DEFAULT_PATH.schedulerKubeconfig,
];
/** The certificates that name addresses, which may have changed. */
const SERVING = { external: ['apiserver'], stacked: ['apiserver', 'etcd/server', 'etcd/peer'] };

export function tidyUp({ survey, hasNewKeys }: Rebuild, api: Api): Task[] {
  const described = foundAs(survey, 'control-plane').map(
    ({ host }) => `metadata.name!=${machineOf(host).named?.node}`,
  );
  const commands = [
    `delete nodes --selector ${TAINT_KEY.controlPlane} --field-selector ${shellWord(described.join())}`,
    // Their tokens no longer work, and without them no other pod has a network.
    ...(hasNewKeys
      ? [`-n ${SYSTEM_NAMESPACE} delete pods --selector 'tier!=control-plane' --wait=false`]
      : []),
  ];
  return commands.map((command) => task('run kubectl', () => api.kubectl(command)));
}

function script({ session }: Rebuild, host: Host, name: string, lines: string[]): Task {
  return task(name, () =>
    session.connections.run(machineOf(host), ['set -e', ...lines].join('\n')),
  );
}

/** `etcd-care` sees the data folder on every member, whatever its settings. */
function snapshotPathOn({ survey }: Rebuild, host: Host): string {
  return shellWord(`${new Member(survey.cluster.model, host).dataDir}/restore.db`);
}

export function uploadSnapshot(rebuild: Rebuild, host: Host): Task {
  const { path, bytes } = rebuild.snapshot as Snapshot;
  const target = snapshotPathOn(rebuild, host);
  const store = `umask 077 && mkdir -p "$(dirname ${target})" && cat >${target} && [ "$(wc -c <${target})" -eq ${bytes} ]`;
  return task('copy the snapshot', () =>
    rebuild.session.connections.run(machineOf(host), store, createReadStream(path)),
  );
}

/** Once only, so that a second attempt does not replace it with the first one's work. */
export function backUp(rebuild: Rebuild, host: Host): Task {
  const paths = unique([
    DEFAULT_PATH.kubernetes,
    rebuild.survey.cluster.model.certificatesDir,
    ...lastingFiles(host),
  ]);
  const isSecondAttempt = rebuild.survey.machines.some(
    (found) => found.host === host && found.facts?.record?.restoring,
  );
  const archive = `${HOST_PATH.state}/before-restore-$(date -u +%Y%m%dT%H%M%SZ).tar`;
  return script(
    rebuild,
    host,
    'save the files',
    isSecondAttempt
      ? []
      : [`umask 077; tar --ignore-failed-read -cf ${archive} ${shellWords(paths)}`],
  );
}

/** With the kubelet off, no manifest takes effect until all is in place. */
export function stopPods(rebuild: Rebuild, host: Host): Task {
  const pods: Pod[] = host.node
    ? controlPlanePods(rebuild.survey.cluster.model).reverse()
    : ['etcd'];
  // An API server that has lost etcd takes minutes to end by itself, and has nothing to save.
  const stop = (pod: Pod): string =>
    `for pid in $(${findProcess(pod)} || true); do kill -KILL $pid; tail --pid=$pid -f /dev/null; done`;
  return script(rebuild, host, 'stop the static pods', [
    '! systemctl cat kubelet >/dev/null || systemctl stop kubelet',
    ...pods.map(stop),
    ...(host.node ? [`rm -f ${pods.map(manifestOf).join(' ')}`] : []),
  ]);
}

export function issueCertificates(rebuild: Rebuild, host: Host): Step['actions'] {
  const { model } = rebuild.survey.cluster;
  const isStacked = model.etcdTopology === 'stacked';
  const serving = SERVING[isStacked ? 'stacked' : 'external'].flatMap((stem) =>
    certificateFiles(`${model.certificatesDir}/${stem}`),
  );
  return [
    writeSharedKeys(rebuild.session.connections, model, host, rebuild.keys),
    script(rebuild, host, 'remove the old certificates', [
      `rm -f ${shellWords([...serving, ...KUBECONFIGS])}`,
      'systemctl enable --quiet kubelet',
    ]),
    runPhase(host, 'certs all'),
    runPhase(host, 'kubeconfig all'),
    ...when(isStacked, runPhase(host, 'etcd local')),
  ];
}

/** A new token gives etcd a new cluster id, so that an old member that comes back is not let in. */
export function restoreMember(rebuild: Rebuild, host: Host, token: string): Task {
  const { model } = rebuild.survey.cluster;
  const peerUrlOf = (member: Host): string =>
    urlText(new Member(model, member).advertisedPeerUrls[0]);
  const flags = [
    ...['--name', new Member(model, host).name, '--initial-advertise-peer-urls', peerUrlOf(host)],
    ...[
      '--initial-cluster',
      model.members.map((each) => `${new Member(model, each).name}=${peerUrlOf(each)}`).join(),
    ],
    ...['--initial-cluster-token', token],
  ];
  const [care, path] = [HOST_PATH.etcdCare, snapshotPathOn(rebuild, host)];
  return script(rebuild, host, 'restore the data', [
    `mv ${ETCD_MANIFEST} ${STOPPED_ETCD_MANIFEST}`,
    `${care} restore ${path} ${shellWords(flags)}`,
    `rm ${path}`,
    `${care} start`,
  ]);
}

export function registerNode(rebuild: Rebuild, { host, standing }: Found): Step['actions'] {
  const on = machineOf(host);
  // A cloud's controller deletes a Node whose machine it no longer finds, and the kubelet registers only at its start.
  const isNewInCloud = standing !== 'member' && rebuild.survey.cluster.record.cloud;
  return [
    ...when(
      isNewInCloud,
      { type: 'delete-node', on },
      { type: 'restart-unit', on, unit: 'kubelet' },
    ),
    runPhase(host, 'upload-config all'),
    runPhase(host, 'mark-control-plane'),
    runPhase(host, 'kubelet-finalize all'),
    // The script must neither run kubeadm nor apply the manifests over Argo CD's.
    script(rebuild, host, 'mark kubeadm as done', [
      `touch ${HOST_PATH.state}/kubeadm.done`,
      `rm -rf ${HOST_PATH.bootstrapFolder}`,
      ...(host.node?.isInit ? [] : [`rm -f ${DEFAULT_PATH.superAdminKubeconfig}`]),
    ]),
    { type: 'run-bootstrap', on },
  ];
}
