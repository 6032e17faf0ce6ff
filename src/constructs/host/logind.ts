import { MARKER } from '../../core/marker';
import { stampPath } from '../../model/host-paths';
import { ProgramSettings, settingsOf } from '../../model/settings';
import { HostDraft } from '../../synth/host/draft';

/** The last name wins, and the kubelet's own 99-kubelet.conf loses to unattended-upgrades-logind-maxdelay.conf. */
export const LOGIND_DROP_IN = '/etc/systemd/logind.conf.d/zz-kubelet.conf';
/** What unattended-upgrades asks for. The setting is only a limit, so more does no harm. */
const MIN_SECONDS = 30;

/** Lets a kubelet with a graceful shutdown delay the shutdown for as long as it asks. */
export function addShutdownDelay(host: HostDraft): void {
  const { kubelet } = host.finished;
  const seconds = kubelet ? gracePeriodOf(settingsOf(host.cluster, kubelet)) : 0;
  if (seconds <= 0) {
    return;
  }
  host.addFile({
    path: LOGIND_DROP_IN,
    content: `${MARKER}\n[Login]\nInhibitDelayMaxSec=${Math.max(seconds, MIN_SECONDS)}\n`,
    effects: { onRemove: [`rm -f ${stampPath('logind')}`] },
  });
  // A kubelet asks for its delay only when it starts. If logind's is too short, it has logind read its files again.
  host.addStep({
    phase: 'runtime',
    name: 'delay_shutdown',
    body: `on_change logind ${LOGIND_DROP_IN} -- systemctl try-restart kubelet`,
    reads: [LOGIND_DROP_IN],
    restarts: ['kubelet.service'],
  });
}

/** In whole seconds. Pods stop one priority after another, so those periods add up. */
function gracePeriodOf(kubelet: ProgramSettings): number {
  const byPriority = (kubelet.get('shutdownGracePeriodByPodPriority')?.items ?? []).reduce(
    (sum, period) => sum + (period.get('shutdownGracePeriodSeconds').number ?? 0),
    0,
  );
  return Math.ceil(Math.max(byPriority, kubelet.number('shutdownGracePeriod') ?? 0));
}
