import { ErrorContext, invalid, requireInteger } from '../../core/errors';
import { requireHostPath } from '../../core/paths';
import { shellWord } from '../../core/shell';
import { Member } from '../../model/etcd-member';
import { HOST_PATH } from '../../model/host-paths';
import { settingsOf } from '../../model/settings';
import { HostDraft } from '../../synth/host/draft';
import { DeclaredHost } from '../../synth/host/host';
import { scriptFile } from '../../synth/host/script';
import { addUnit } from '../../synth/host/systemd';
import { CONTAINERD_SOCKET } from '../../upstream/defaults';
import { etcdCareCommands } from './etcd-care';
import { EtcdCertificateFiles, EtcdOptions } from './options';
import { requireSchedule } from './schedule';
import { dataDirOf } from './settings';
import { addShipping, requireShippingCommands, START_SHIPPING } from './shipping';

/** A snapshot that was due while the host was off is taken when it boots, and so before etcd is up. */
const SNAPSHOT_SERVICE = {
  ExecStartPre: `timeout 600 sh -c 'until ${HOST_PATH.etcdCare} etcdctl endpoint status; do sleep 3; done'`,
  // One that hung would keep all later ones from starting.
  TimeoutSec: '1h',
};

export function snapshotFolderOf(
  place: ErrorContext,
  options: EtcdOptions,
  dataDir: string,
): string {
  const folder = requireHostPath(
    place,
    'snapshots.folder',
    options.snapshots?.folder ?? '/var/backups/etcd',
  );
  if (folder.lastIndexOf('/') === 0 || `${folder}/`.startsWith(`${dataDir}/`)) {
    throw invalid(place, 'snapshots.folder', folder, 'Use a folder of its own, outside the data.');
  }
  return folder;
}

/** Gives a member's host the `etcd-care` command, and the timers that the options ask for. */
export function addEtcdMaintenance(
  place: ErrorContext,
  host: DeclaredHost,
  options: EtcdOptions,
  certificatesOn: (draft: HostDraft, member: Member) => EtcdCertificateFiles,
): void {
  const { snapshots, defragmentation } = options;
  // Reports a bad folder now. A patch may still move the data, so it is checked again below.
  snapshotFolderOf(place, options, dataDirOf(place, options));
  const keep = requireInteger(place, 'snapshots.keep', snapshots?.keep ?? 14, 1);
  const shipping = requireShippingCommands(place, snapshots?.afterSnapshot);
  host.derive((draft) => {
    const member = new Member(draft.cluster, draft.finished);
    const { caFile, certFile, keyFile } = certificatesOn(draft, member);
    const folder = snapshotFolderOf(place, options, member.dataDir);
    const lines = [
      `DATA=${shellWord(member.dataDir)}`,
      `SNAPSHOTS=${folder}`,
      `KEEP=${keep}`,
      `URL='${member.localClientUrl}'`,
      `CA=${shellWord(caFile)}`,
      `CERT=${shellWord(certFile)}`,
      `KEY=${shellWord(keyFile)}`,
      ...containerdAddress(draft),
      etcdCareCommands(shipping.length > 0 ? [START_SHIPPING] : []),
    ];
    draft.addFile(
      scriptFile(HOST_PATH.etcdCare, "Looks after this host's etcd member.", lines.join('\n')),
    );
    if (shipping.length > 0) {
      addShipping(draft, folder, shipping);
    }
  });

  if (snapshots) {
    const schedule = requireSchedule(place, 'snapshots.schedule', snapshots.schedule ?? '0/6:00');
    host.derive((draft) =>
      addTimer(draft, 'snapshot', { OnCalendar: schedule, Persistent: 'true' }, SNAPSHOT_SERVICE),
    );
  }
  if (defragmentation) {
    const schedule = requireSchedule(
      place,
      'defragmentation.schedule',
      defragmentation.schedule ?? 'Sun 03:30',
    );
    // Not Persistent: a missed run must not block a member that is recovering from a power cut.
    host.derive((draft) => addTimer(draft, 'defragment', { OnCalendar: schedule }));
  }
}

/** Tells ctr of a containerd that listens elsewhere than usual. */
function containerdAddress({ cluster, finished: { node, kubelet } }: HostDraft): string[] {
  const socket =
    node?.registration.get('criSocket').string ??
    (kubelet && settingsOf(cluster, kubelet).text('containerRuntimeEndpoint'));
  const path = socket?.replace(/^unix:\/\//, '');
  const isElsewhere =
    path?.includes('containerd') && `unix://${path.replace(/^\/var/, '')}` !== CONTAINERD_SOCKET;
  return path && isElsewhere ? [`export CONTAINERD_ADDRESS=${shellWord(path)}`] : [];
}

function addTimer(
  host: HostDraft,
  command: string,
  timer: Record<string, string>,
  service: Record<string, string> = {},
): void {
  const Unit = { Description: `etcd ${command}` };
  addUnit(host, {
    name: `etcd-${command}.service`,
    sections: {
      Unit,
      Service: { Type: 'oneshot', ...service, ExecStart: `${HOST_PATH.etcdCare} ${command}` },
    },
  });
  addUnit(host, {
    name: `etcd-${command}.timer`,
    phase: 'after-kubeadm',
    sections: {
      Unit,
      Timer: { ...timer, AccuracySec: '1s' },
      Install: { WantedBy: 'timers.target' },
    },
  });
}
