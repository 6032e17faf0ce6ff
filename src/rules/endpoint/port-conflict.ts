import { canonicalHost, isWildcard } from '../../model/urls';
import { Report, Rule } from '../rule';
import { Listener, machinesOf } from './listeners';

function clash(a: Listener, b: Listener): boolean {
  if (a.port !== b.port) {
    return false;
  }
  const [aIsAny, bIsAny] = [isWildcard(a.host), isWildcard(b.host)];
  // One flag may name both wildcards, or a container one port twice.
  const isOneSetting = a.title === b.title && aIsAny === bIsAny;
  return !isOneSetting && (aIsAny || bIsAny || canonicalHost(a.host) === canonicalHost(b.host));
}

function reportClashes(listeners: readonly Listener[], report: Report): void {
  listeners.forEach((a, index) => {
    for (const b of listeners.slice(0, index)) {
      const at = a.at ?? b.at;
      if (at && clash(a, b)) {
        const message = `Port ${a.port} is both ${a.title} and ${b.title}. The second to start cannot listen.`;
        report(at, message);
      }
    }
  });
}

export const PORT_CONFLICT: Rule = {
  id: 'port-conflict',
  severity: 'error',
  breaks: 'Two programs on one machine listen on the same port, so one of them exits.',
  fix: 'Give one of them another port.',
  check(cluster, report) {
    machinesOf(cluster).forEach((listeners) => reportClashes(listeners, report));
  },
};
