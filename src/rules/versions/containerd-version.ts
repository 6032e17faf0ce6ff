import { addIfNew } from '../../core/collections';
import { floorsOf, isBelow, otherRuntimeOf, runtimePackageOf } from '../../model/runtime';
import { DEFAULT_CONTAINERD, runtimeFactsOf } from '../../upstream/runtime';
import { Rule } from '../rule';

export const CONTAINERD_VERSION: Rule = {
  id: 'containerd-version',
  severity: 'error',
  breaks:
    'The pinned containerd is too old for the kubelet, which does not start. It is a warning if the version is only below those that containerd lists for this Kubernetes minor.',
  fix: `Set hosts.containerdVersion to "${DEFAULT_CONTAINERD}", in place of any hosts.containerdPackage.`,
  check(cluster, report) {
    const listed = cluster.version && runtimeFactsOf(cluster.version).listedContainerd;
    const seen = new Set<string>();
    for (const host of cluster.hosts.values()) {
      const version = runtimePackageOf(host)?.version;
      const at = cluster.recordDocument?.get('hosts', host.name, 'packages');
      if (!version || !at || otherRuntimeOf(cluster, host) || !addIfNew(seen, version)) {
        continue;
      }
      const required = floorsOf(cluster, host).containerd;
      const subject = `${host.name} gets containerd ${version}`;
      if (required && isBelow(version, required)) {
        report(at, `${subject}, but Kubernetes 1.${cluster.minor} needs ${required} or later.`);
      } else if (listed && isBelow(version, listed)) {
        const message = `${subject}. For Kubernetes 1.${cluster.minor}, containerd lists ${listed} or later.`;
        report(at, message, { severity: 'warning' });
      }
    }
  },
};
