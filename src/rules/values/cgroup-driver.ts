import { allSettings } from '../../model/settings';
import { Rule } from '../rule';
import { labelOf } from '../validation/check';

export const CGROUP_DRIVER: Rule = {
  id: 'cgroup-driver',
  severity: 'warning',
  breaks:
    'The kubelet uses the cgroupfs driver, so a systemd host has two cgroup managers. If the container runtime uses the systemd driver, pods do not start or keep restarting. Recent kubelets take the driver from a recent runtime, and otherwise use this setting.',
  fix: 'Set cgroupDriver to systemd, and SystemdCgroup to true in containerd.',
  check(cluster, report) {
    for (const kubelet of allSettings(cluster, 'kubelet')) {
      const driver = kubelet.get('cgroupDriver');
      if (driver?.text === 'cgroupfs') {
        report(
          driver,
          `${labelOf(driver)} is cgroupfs, so no pod starts if the container runtime uses the systemd driver.`,
        );
      }
    }
  },
};
