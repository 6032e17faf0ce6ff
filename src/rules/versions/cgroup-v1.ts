import { addIfNew } from '../../core/collections';
import { goBoolean } from '../../model/flags';
import { Value } from '../../model/read/value';
import { allSettings } from '../../model/settings';
import { runtimeFactsOf } from '../../upstream/runtime';
import { reportPerVersion } from '../per-version';
import { Rule } from '../rule';

export const CGROUP_V1: Rule = {
  id: 'cgroup-v1',
  severity: 'warning',
  breaks:
    "failCgroupV1: false lets the kubelet run on a cgroup v1 host, but from 1.35 on kubeadm's preflight check SystemVerification refuses that host too. Init or join fails there.",
  fix: "Add SystemVerification to the node's ignorePreflightErrors. Or move the host to cgroup v2, and remove failCgroupV1.",
  check(cluster, report) {
    const seen = new Set<Value>();
    for (const kubelet of allSettings(cluster, 'kubelet')) {
      const { node } = kubelet.program;
      const setting = kubelet.get('failCgroupV1');
      const isRefused = node && !node.ignoresPreflight('SystemVerification');
      // Many nodes share one config.
      if (isRefused && setting && goBoolean(setting.text) === false && addIfNew(seen, setting)) {
        reportPerVersion(cluster, report, setting, (minor) =>
          runtimeFactsOf({ minor }).refusesCgroupV1
            ? {
                message: `failCgroupV1 is false, but ${node.title} does not ignore the check SystemVerification, with which kubeadm 1.${minor} refuses a cgroup v1 host.`,
              }
            : undefined,
        );
      }
    }
  },
};
