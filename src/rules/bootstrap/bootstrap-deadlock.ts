import { addIfNew } from '../../core/collections';
import { Rule } from '../rule';
import { BootstrapComponent, bootstrapComponents, Dependency, Service } from './components';

type Wait = readonly [BootstrapComponent, Dependency];

/** The components that can never start. A service that none of them provides is assumed to exist. */
function stuckComponents(components: readonly BootstrapComponent[]): BootstrapComponent[] {
  let stuck = [...components];
  for (let before = Infinity; stuck.length < before;) {
    before = stuck.length;
    const waiting = stuck;
    stuck = waiting.filter(({ needs }) =>
      needs.some(({ service }) => isBlocked(service, waiting, components)),
    );
  }
  return stuck;
}

function isBlocked(
  service: Service,
  stuck: readonly BootstrapComponent[],
  components: readonly BootstrapComponent[],
): boolean {
  const providers = components.filter(({ provides }) => provides.includes(service));
  return providers.length > 0 && providers.every((provider) => stuck.includes(provider));
}

/** The shortest cycle of waits that starts with one need. */
function cycleFrom(
  start: Wait,
  stuck: readonly BootstrapComponent[],
  components: readonly BootstrapComponent[],
): Wait[] | undefined {
  const paths = [[start]];
  const visited = new Set<Service>();
  for (const path of paths) {
    const [, { service }] = path[path.length - 1];
    if (isBlocked(service, stuck, components) && addIfNew(visited, service)) {
      if (start[0].provides.includes(service)) {
        return path;
      }
      const provider = stuck.find(({ provides }) =>
        provides.includes(service),
      ) as BootstrapComponent;
      provider.needs.forEach((need) => paths.push([...path, [provider, need]]));
    }
  }
  return undefined;
}

function describeCycle(cycle: readonly Wait[]): string {
  const arrows = [...cycle, cycle[0]].map(([{ title }]) => title).join(' -> ');
  const reasons = cycle.map(([{ title }, { because }], index) => {
    const next = cycle.length === 1 ? 'itself' : cycle[(index + 1) % cycle.length][0].title;
    return `${title} waits for ${next}, because ${because}.`;
  });
  return `The cluster never starts: ${arrows}. ${reasons.join(' ')}`;
}

export const BOOTSTRAP_DEADLOCK: Rule = {
  id: 'bootstrap-deadlock',
  severity: 'error',
  breaks:
    'The cloud controller, the CNI, kube-proxy and DNS wait for one another because of a taint, the pod network, a Service address or cluster DNS. No node becomes usable. The finding shows the cycle.',
  fix: "Run these pods on the host's network and DNS, let them tolerate the uninitialized and not-ready taints, and point them at the real API endpoint.",
  check(cluster, report) {
    const components = bootstrapComponents(cluster);
    const stuck = stuckComponents(components);
    const shown = new Set<Dependency>();
    for (const component of stuck) {
      for (const need of component.needs) {
        const cycle =
          need.at && !shown.has(need) && cycleFrom([component, need], stuck, components);
        if (need.at && cycle) {
          cycle.forEach(([, each]) => shown.add(each));
          const remedies = cycle.flatMap(([{ title }, { remedy }]) =>
            remedy ? [`${title}: ${remedy}`] : [],
          );
          report(need.at, describeCycle(cycle), { remedy: remedies.join(' Or ') });
        }
      }
    }
  },
};
