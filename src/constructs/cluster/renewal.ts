import { shellWord } from '../../core/shell';
import { ClusterModel } from '../../model/cluster';
import { HOST_PATH } from '../../model/host-paths';
import { apiServerOf, FIND_PROCESS, kubectlFor, processNameOf } from '../../model/pod-commands';
import {
  RENEWAL,
  RENEWAL_UNITS,
  renewalConfigOf,
  renewalLine,
  validitySecondsOf,
} from '../../model/renewal';
import { HostDraft } from '../../synth/host/draft';
import { scriptFile } from '../../synth/host/script';
import { addUnit, AT_BOOT } from '../../synth/host/systemd';
import { DEFAULT_PATH, SYSTEM_NAMESPACE } from '../../upstream/defaults';

const HOUR_SECONDS = 3600;
/** For the load balancer to notice that an API server is back, before the next one goes. */
const SETTLE_SECONDS = 30;

/** Has a control plane renew kubeadm's certificates once a third of their validity is left. */
export function addRenewal(host: HostDraft): void {
  // Files of the user's under these names are a renewal of their own.
  if ([RENEWAL.script, ...RENEWAL_UNITS].some((path) => host.finished.files.has(path))) {
    return;
  }
  host.addFile(scriptFile(RENEWAL.script, 'Safe to run again.', renewalScript(host)));
  addUnit(host, {
    name: RENEWAL.service,
    sections: {
      // With a user, kubectl has a home for its cache. The timeout frees the lock if a pod stays down.
      Service: { Type: 'oneshot', User: 'root', TimeoutSec: '900', ExecStart: RENEWAL.script },
    },
  });
  addUnit(host, {
    name: RENEWAL.timer,
    phase: 'after-kubeadm',
    sections: {
      Timer: { OnBootSec: '60', OnUnitActiveSec: String(intervalSecondsOf(host.cluster)) },
      ...AT_BOOT,
    },
  });
}

/** Hosts take turns, one in each interval at worst, so a short validity needs a short interval. */
function intervalSecondsOf(cluster: ClusterModel): number {
  return Math.min(HOUR_SECONDS, Math.ceil(validitySecondsOf(cluster) / 100));
}

/**
 * User data has no room for comments, so they are here.
 *
 * - A host with no API server is in no cluster, and one without the CA's key can renew nothing.
 * - The API server's certificate is issued again when its names change, so the kubelet client's
 *   stands for the age of all the others.
 * - The copy of the certificate that was due keeps a killed run due, and just as urgent, until the
 *   pods have restarted. openssl writes it, so that a host that lacks openssl stops there.
 * - The turn is an Event. Server-side apply refuses a second host its `message` and lets the first
 *   come back, and the API server drops the Event of a host that died. Machines may share a
 *   host name, so it has the described one.
 * - A certificate that would not outlast the next run waits for nobody: once it has expired, no
 *   API server can give a turn, and no pod is healthy.
 * - The turn goes back through this host's API server, which shows that it and its etcd work.
 */
function renewalScript({ cluster, finished }: HostDraft): string {
  const programs = [
    ...(cluster.etcdTopology === 'stacked' ? ['etcd'] : []),
    // An imported cluster may have a kube-vip that is not ours.
    ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kube-vip'],
  ];
  const { unfinished, owner } = RENEWAL;
  return `
[[ -e ${DEFAULT_PATH.staticPods}/kube-apiserver.yaml ]] || exit 0
cd ${shellWord(cluster.certificatesDir)}
k() { ${kubectlFor(apiServerOf(finished), shellWord)} "$@"; }
ready() { k wait pod -n ${SYSTEM_NAMESPACE} -l tier=control-plane --for condition=Ready; }
lasts() { openssl x509 -in "$file" -noout -checkend "$1"; }
for file in ${unfinished} apiserver{,-kubelet-client}.crt ''; do
  [[ $file && -e ca.key ]] || exit 0
  [[ ! -e $file ]] || lasts ${Math.ceil(validitySecondsOf(cluster) / 3)} || break
done
exec 9>>${HOST_PATH.lock}
flock -n 9 && flock -n ${HOST_PATH.busy} true || exit 0
echo $$ ${owner} >${HOST_PATH.lock}
turn=
if lasts ${2 * intervalSecondsOf(cluster)}; then
  turn=$(k apply --server-side --field-manager ${finished.name} -o name -f - <<<"apiVersion: v1
kind: Event
metadata: {name: ${owner}}
message: on ${finished.name}") || exit 0
  ready
fi
[[ -e ${unfinished} ]] || openssl x509 -in "$file" -out ${unfinished}
${renewalLine(renewalConfigOf(finished))}
sync
for name in ${programs.map(processNameOf).join(' ')}; do
  pid=$(${FIND_PROCESS} $name) || continue
  kill "$pid"
  tail --pid "$pid" -f /dev/null
done
rm ${unfinished}
until [[ ! $turn ]] || { sleep ${SETTLE_SECONDS} && ready && k delete "$turn" --ignore-not-found; }; do :; done`;
}
