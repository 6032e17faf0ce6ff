import { addIfNew, getOrAdd } from '../../core/collections';
import { ClusterModel } from '../../model/cluster';
import { ContainerdConfig } from '../../model/containerd';
import { Program } from '../../model/program';
import { settingsOf } from '../../model/settings';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { Rule } from '../rule';

/** The shared config counts only as each node has it, after that node's patches. */
function runsOnItsHost(cluster: ClusterModel, { node, config }: Program): boolean {
  return node !== undefined || config !== cluster.kubeletConfig || cluster.nodes.length === 0;
}

/** Only runc's shim has the setting. */
function leavesDriverOut({ defaultRuntime, hasImports }: ContainerdConfig): boolean {
  const isRunc = (defaultRuntime.get('runtime_type').string ?? 'runc').includes('runc');
  return isRunc && !hasImports && !defaultRuntime.get('options', 'SystemdCgroup').exists;
}

export const RUNTIME_MISMATCH: Rule = {
  id: 'runtime-mismatch',
  severity: 'error',
  breaks:
    "The kubelet and containerd use different cgroup drivers, so pods do not start or keep restarting. It is a warning if containerd's config does not set its driver.",
  fix: "Use cgroupDriver: systemd, and SystemdCgroup = true in containerd's config.",
  check(cluster, report) {
    const configs = new Map<string, ContainerdConfig | undefined>();
    const warned = new Set<string>();
    for (const kubelet of cluster.programsNamed('kubelet')) {
      const file = kubelet.hosts[0]?.files.get(DEFAULT_PATH.containerdConfig);
      if (!file || !cluster.clusterConfig || !runsOnItsHost(cluster, kubelet)) {
        continue;
      }
      const config = getOrAdd(configs, file.text, () => ContainerdConfig.in(file));
      if (!config) {
        continue;
      }
      const setting = config.defaultRuntime.get('options', 'SystemdCgroup');
      const driver = settingsOf(cluster, kubelet).ofFlag('cgroup-driver');
      const text = driver?.text ?? 'systemd';
      if (setting.boolean === (text !== 'systemd')) {
        report(
          driver?.at ?? setting,
          `The kubelet's cgroupDriver is ${text}, but containerd has SystemdCgroup = ${setting.boolean}.`,
        );
      } else if (text === 'systemd' && leavesDriverOut(config) && addIfNew(warned, file.text)) {
        report(
          setting,
          "The kubelet's cgroupDriver is systemd, but containerd's default runtime has no SystemdCgroup, and so uses cgroupfs.",
          // A recent kubelet takes the driver from a recent containerd.
          { severity: 'warning', remedy: `Set ${setting.field} to true.` },
        );
      }
    }
  },
};
