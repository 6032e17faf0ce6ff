import { shellWord, shellWords } from '../../core/shell';
import { count } from '../../core/wording';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { validitySecondsOf } from '../../model/renewal';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { certificateIn, KUBELET_CERTIFICATE, ONLY_CERTIFICATES } from '../remote/facts';
import { expiryOf } from '../secrets/authority';
import { DAY_MS } from '../secrets/leaf';
import { HostStatus, problem, Problem, runApply } from './report';

const WARNING_DAYS = 30;
const KUBECONFIGS = [
  DEFAULT_PATH.adminKubeconfig,
  DEFAULT_PATH.superAdminKubeconfig,
  DEFAULT_PATH.controllerManagerKubeconfig,
  DEFAULT_PATH.schedulerKubeconfig,
];

/** Prints each of a host's certificates after a line with its path. */
export function askCertificates(model: ClusterModel, host: Host): string {
  const described = [...host.files.keys()].filter((path) => path.endsWith('.crt'));
  return [
    `for path in $(find ${shellWord(model.certificatesDir)} -name '*.crt') ${shellWords(described)}; do echo "path $path"; ${ONLY_CERTIFICATES} "$path"; done`,
    `for path in ${KUBECONFIGS.join(' ')}; do echo "path $path"; sed -n 's/^ *client-certificate-data: //p' $path | base64 -d; done`,
    `echo "path ${DEFAULT_PATH.kubeletKubeconfig}"; { ${KUBELET_CERTIFICATE}; } | ${ONLY_CERTIFICATES}`,
  ].join('\n');
}

/** With fractions of a day. */
export function certificatesIn(listing: string): HostStatus['certificates'] {
  const days = listing.split(/^path /m).flatMap((entry): [string, number][] => {
    const certificate = certificateIn(entry);
    return certificate
      ? [[entry.split('\n')[0], (expiryOf(certificate).getTime() - Date.now()) / DAY_MS]]
      : [];
  });
  return [...new Map(days)].map(([path, daysLeft]) => ({ path, daysLeft }));
}

export function* certificateProblems(
  cluster: ClusterModel,
  host: Host,
  certificates: HostStatus['certificates'],
): Iterable<Problem> {
  // Short-lived ones of kubeadm's are a problem only once the timer has let half of its time pass.
  const kubeadmDays = Math.min(WARNING_DAYS, (validitySecondsOf(cluster) * 1000) / DAY_MS / 6);
  for (const { path, daysLeft } of certificates) {
    const remedy = otherRemedyFor(host, path);
    if (daysLeft < (remedy ? WARNING_DAYS : kubeadmDays)) {
      const when =
        daysLeft < 0 ? 'has expired' : `expires in ${count(Math.floor(daysLeft), 'day')}`;
      yield problem(
        'certificate',
        host,
        `${path} ${when}.`,
        remedy ?? runApply('--renew-certificates'),
      );
    }
  }
}

/** Absent for a certificate that kubeadm renews. */
function otherRemedyFor(host: Host, path: string): string | undefined {
  if (path.endsWith('ca.crt')) {
    return 'A CA is not renewed: the cluster needs a new one, and with it a new secrets file.';
  }
  if (path === DEFAULT_PATH.kubeletKubeconfig) {
    return `The kubelet renews this itself while it reaches the API. If it cannot: ${host.machine ? 'Replace the machine.' : runApply(`--replace ${host.name}`)}`;
  }
  return host.files.has(path)
    ? 'Run "cdk8s-kubeadm secrets" with --renew-certificates, and then apply.'
    : undefined;
}
