import { isHostPath } from '../../core/paths';
import { shellWord } from '../../core/shell';
import { Member } from '../../model/etcd-member';
import { HostDraft } from '../../synth/host/draft';
import { addWatcher } from '../../synth/host/systemd';
import { certificatesInUse, MemberCertificates } from './certificates';
import { certificatePaths } from './pod';

const SECONDS_BETWEEN_RESTARTS = 30;

/** `position` is the member's place among the others, which restart at other times. */
export function restartWithCertificates(
  host: HostDraft,
  declared: MemberCertificates,
  position: number,
): void {
  const member = new Member(host.cluster, host.finished);
  // The pattern matches how the command line begins, and a patch may repeat the flag further on.
  const name =
    host.finished.etcd?.flags.all.find((flag) => flag.name === 'name')?.value ?? member.name;
  addWatcher(host, {
    subject: 'etcd',
    phase: 'etcd',
    files: certificatePaths(certificatesInUse(member, declared)).filter(isHostPath),
    // The kubelet starts it again. Status 1 means that it was not running.
    restart: `pkill --full ${shellWord(`^etcd --name=${name} `)} || (($? == 1))`,
    delaySeconds: 5 + position * SECONDS_BETWEEN_RESTARTS,
  });
}

export function waitForMember(host: HostDraft): void {
  const { localMetricsUrl } = new Member(host.cluster, host.finished);
  host.addStep({
    phase: 'etcd',
    name: 'wait_for_etcd',
    firstBootOnly: true,
    // A local read, so that it also succeeds on a learner that waits to be promoted.
    body: `retry "reach etcd" curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null \\
  '${localMetricsUrl}/health?serializable=true'`,
  });
}
