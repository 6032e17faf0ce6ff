import { ClusterModel } from '../../model/cluster';
import { Program } from '../../model/program';
import { Value } from '../../model/read/value';
import { settingsOf } from '../../model/settings';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { Rule } from '../rule';

/** The shared config counts only as each node has it, after that node's patches. */
function runsOnItsHost(cluster: ClusterModel, { node, config }: Program): boolean {
  return node !== undefined || config !== cluster.kubeletConfig || cluster.nodes.length === 0;
}

export const RUNTIME_MISMATCH: Rule = {
  id: 'runtime-mismatch',
  severity: 'error',
  breaks:
    "The kubelet and the host's containerd use different cgroup drivers, so pods do not start or keep restarting.",
  fix: "Use cgroupDriver: systemd, and SystemdCgroup = true in containerd's config.",
  check(cluster, report) {
    const drivers = new Map<string, boolean | undefined>();
    for (const kubelet of cluster
      .programsNamed('kubelet')
      .filter((kubelet) => runsOnItsHost(cluster, kubelet))) {
      const file = kubelet.hosts[0]?.files.get(DEFAULT_PATH.containerdConfig);
      if (!file || !cluster.clusterConfig) {
        continue;
      }
      if (!drivers.has(file.text)) {
        const value = /^\s*SystemdCgroup\s*=\s*(true|false)/m.exec(file.text)?.[1];
        drivers.set(file.text, value === undefined ? undefined : value === 'true');
      }
      const driver = settingsOf(cluster, kubelet).ofFlag('cgroup-driver');
      const text = driver?.text ?? 'systemd';
      const runtime = drivers.get(file.text);
      if (runtime !== undefined && runtime !== (text === 'systemd')) {
        report(
          driver?.at ?? Value.atLine(file.path, 1),
          `The kubelet's cgroupDriver is ${text}, but containerd has SystemdCgroup = ${runtime}.`,
        );
      }
    }
  },
};
