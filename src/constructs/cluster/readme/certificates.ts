import { markdownCode } from '../../../core/markdown';
import { count } from '../../../core/wording';
import { RENEWAL, validitySecondsOf } from '../../../model/renewal';
import { commandsOf, pathsOf } from './commands';
import { Description } from './description';

/** How long this cluster's certificates last, and what renews them. */
export function certificateSection(cluster: Description): string[] {
  const { finished, props, etcd } = cluster;
  const { apply, status } = commandsOf(cluster);
  const { dist, secrets } = pathsOf(cluster);
  const validity = validitySecondsOf(finished);
  const renewal =
    (props.renewCertificates ?? true)
      ? `On each control plane, ${markdownCode(RENEWAL.timer)} renews them when ${spanOf(validity / 3)} are left, and restarts the pods that use them. The hosts take turns, and each waits until all control planes are healthy. ${markdownCode(`journalctl -u ${RENEWAL.service}`)} has its log.`
      : 'Only an upgrade renews them by itself, and the API stops when they expire.';
  return [
    `kubeadm's certificates last ${spanOf(validity)}. ${renewal}`,
    `${markdownCode(status)} shows how long they have left. To renew them now, even if they have expired, run ${markdownCode(`${apply} --renew-certificates`)}.`,
    ...(etcd.external
      ? [
          `The certificates of etcd are not among them. For those that come from the secrets file, run ${markdownCode(`npx cdk8s-kubeadm secrets ${dist} --out ${secrets} --renew-certificates`)}, and then apply.`,
        ]
      : []),
  ];
}

function spanOf(seconds: number): string {
  const [unit, length] = (
    [
      ['day', 86400],
      ['hour', 3600],
    ] as const
  ).find(([, each]) => seconds >= 2 * each) ?? ['minute', 60];
  return count(Math.floor(seconds / length), unit);
}
