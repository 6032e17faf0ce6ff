import { canonicalHost, isWildcard } from '../../model/urls';
import { Report, Rule } from '../rule';
import { Listener, machinesOf } from './listeners';

function reportClashes(listeners: readonly Listener[], report: Report): void {
  listeners.forEach((a, index) => {
    for (const b of listeners.slice(0, index)) {
      const at = a.at ?? b.at;
      const hostsMeet =
        a.port === b.port &&
        (isWildcard(a.host) ||
          isWildcard(b.host) ||
          canonicalHost(a.host) === canonicalHost(b.host));
      // One flag may name both wildcards, or a container one port twice.
      const isOneSetting = a.title === b.title && isWildcard(a.host) === isWildcard(b.host);
      if (at && hostsMeet && !isOneSetting) {
        report(
          at,
          `Port ${a.port} is both ${a.title} and ${b.title}. The second to start cannot listen.`,
        );
      }
    }
  });
}

export const PORT_CONFLICT: Rule = {
  id: 'port-conflict',
  severity: 'error',
  breaks: 'Two listeners on one machine have the same port, so one program exits.',
  fix: 'Give one of them another port.',
  check(cluster, report) {
    machinesOf(cluster).forEach((listeners) => reportClashes(listeners, report));
  },
};
