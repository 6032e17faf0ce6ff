import { markdownCode } from '../../../core/markdown';
import { shellWords } from '../../../core/shell';
import { Member } from '../../../model/etcd-member';
import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { initPhase, initPhaseLine } from '../../../model/init-phase';
import { urlText } from '../../../model/urls';
import { DeclaredHost } from '../../../synth/host/host';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { snapshotFolderOf } from '../../etcd/maintenance';
import { dataDirOf } from '../../etcd/settings';
import { Description, hostsOf, ssh, Task } from './description';

const API_SERVER = `${DEFAULT_PATH.staticPods}/kube-apiserver.yaml`;
const STOPPED_API_SERVER = `${DEFAULT_PATH.kubernetes}/kube-apiserver.yaml.stopped`;

/** How to bring every member of this cluster's etcd back from one snapshot. */
export function restoreTasks(cluster: Description): Task[] {
  const { assembly, finished, props, etcd } = cluster;
  const controlPlanes = hostsOf(cluster, 'control-plane');
  const members = etcd.isStacked ? controlPlanes : hostsOf(cluster, 'etcd');
  const folder = snapshotFolderOf(
    assembly.chart,
    props.etcd ?? {},
    dataDirOf(assembly.chart, props.etcd ?? {}),
  );
  const snapshot = `${folder}/restore.db`;
  const on = (hosts: DeclaredHost[], command: (host: DeclaredHost) => string): string[] =>
    hosts.map((host) => ssh(host, command(host)));
  const etcdCare = (command: string): string[] =>
    on(members, () => `${HOST_PATH.etcdCare} ${command}`);

  const identityOf = (host: DeclaredHost): { name: string; peerUrl: string } => {
    const {
      name,
      advertisedPeerUrls: [url],
    } = new Member(finished, finished.hosts.get(host.name) as Host);
    return { name, peerUrl: urlText({ ...url, host: url.host || 'ADDRESS' }) };
  };
  const peers = members
    .map(identityOf)
    .map(({ name, peerUrl }) => `${name}=${peerUrl}`)
    .join(',');
  const restore = (member: DeclaredHost): string => {
    const { name, peerUrl } = identityOf(member);
    return shellWords([
      ...[HOST_PATH.etcdCare, 'restore', snapshot, '--name', name],
      ...['--initial-advertise-peer-urls', peerUrl, '--initial-cluster', peers],
    ]);
  };

  // The time ends a snapshot's name, however that begins.
  const newest = `last=$(ls ${folder}/*Z.db | sed "s/.*-//" | sort | tail -n 1) && set -- ${folder}/*-"$last" && echo "$1" >&2 && cat "$1"`;
  const [first] = controlPlanes;
  const upload = initPhaseLine(
    initPhase(finished.hosts.get(first.name) as Host, 'upload-config all'),
  );

  const tasks = [
    {
      text: `Put your own copy of a snapshot at \`snapshot.db\`, or fetch the newest from ${markdownCode(folder)} on the first member that has one. This never replaces a file that is there. It holds every Secret, so keep it out of git.`,
      commands: [
        'umask 077; set -o noclobber; : >snapshot.db',
        ...on(members, () => newest).map((command) => `${command} >|snapshot.db && exit`),
        'rm snapshot.db; echo "no member has a snapshot" >&2; exit 1',
      ],
    },
    {
      text: 'Give the same snapshot to every member. Stop here if one finds it damaged.',
      commands: on(
        members,
        () =>
          `umask 077 && mkdir -p ${folder} && cat >${snapshot} && ${HOST_PATH.etcdCare} verify ${snapshot}`,
      ).map((command) => `${command} <snapshot.db`),
    },
    {
      text: 'Stop the API servers, and then etcd. Pods keep running.',
      commands: [
        ...on(
          controlPlanes,
          () => `[ ! -e ${API_SERVER} ] || mv ${API_SERVER} ${STOPPED_API_SERVER}`,
        ),
        ...etcdCare('stop'),
      ],
    },
    {
      text: 'Restore each member. Its old data stays in the data folder, as `member.before-<time>`.',
      commands: on(members, restore),
    },
    {
      text: 'Start etcd, and wait until every member is healthy.',
      commands: [...etcdCare('start'), etcdCare('wait')[0]],
    },
    {
      text: 'Start the API servers, and wait for them.',
      commands: [
        ...on(
          controlPlanes,
          () =>
            `{ [ -e ${API_SERVER} ] || mv ${STOPPED_API_SERVER} ${API_SERVER}; } && systemctl restart kubelet`,
        ),
        ...on(
          [first],
          () =>
            `timeout 300 sh -c "until kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig} get --raw /readyz; do sleep 2; done"`,
        ),
      ],
    },
    {
      text: "Store today's settings in the cluster. Those of the snapshot would reach the next node that joins.",
      commands: on([first], () => upload),
    },
  ];
  // A subshell stops at the first failure, and leaves the operator's own shell as it was.
  return tasks.map(({ text, commands }) => ({
    text,
    commands: ['( set -e', ...commands.map((command) => `  ${command}`), ')'],
  }));
}
