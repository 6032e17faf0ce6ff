import { addIfNew, getOrAdd, ownValue } from '../../../core/collections';
import { ClusterModel } from '../../../model/cluster';
import { patchedPrograms } from '../../../model/patched-pods';
import { ProgramName } from '../../../model/program';
import { Value } from '../../../model/read/value';
import { settingsOf } from '../../../model/settings';
import { Report } from '../../rule';
import { CheckContext } from '../check';
import { SettingConstraints, StartupChecks } from '../constraints';
import { API_SERVER } from './api-server';
import { CONTROLLER_MANAGER } from './controller-manager';
import { ETCD } from './etcd';
import { KUBE_PROXY } from './kube-proxy';
import { KUBELET } from './kubelet';
import { SCHEDULER } from './scheduler';

export const CHECKS: Record<ProgramName, StartupChecks> = {
  'kube-apiserver': API_SERVER,
  'kube-controller-manager': CONTROLLER_MANAGER,
  'kube-scheduler': SCHEDULER,
  etcd: ETCD,
  kubelet: KUBELET,
  'kube-proxy': KUBE_PROXY,
};

/** Kubelet flags that differ from node to node, and that no other setting depends on. */
const PER_NODE = new Set([
  'node-ip',
  'node-labels',
  'provider-id',
  'hostname-override',
  'register-with-taints',
]);

export function startupScope(
  cluster: ClusterModel,
  report: Report,
  program: ProgramName,
): CheckContext {
  return new CheckContext(cluster, report, `${program} exits at start-up`);
}

/** Runs one table of checks. A config that thousands of kubelets share is looked at once. */
export function checkValues(
  cluster: ClusterModel,
  report: Report,
  table: 'values' | 'runtimeChecks',
): void {
  const seen = new Set<Value | undefined>();
  for (const program of patchedPrograms(cluster)) {
    const settings = settingsOf(cluster, program);
    const checks = CHECKS[program.name];
    const scope = startupScope(cluster, report, program.name);
    for (const [name, value] of settings.given(addIfNew(seen, program.config))) {
      const check = ownValue(checks[table], name);
      if (check && value.exists && !checks.isInactive?.(name, settings)) {
        check(value, scope);
      }
    }
  }
}

export function checkConstraints(
  cluster: ClusterModel,
  report: Report,
  which: 'combinations' | 'runtimeCombinations',
): void {
  // Most kubelets are alike. Those with a conflict are each reported, and the others skipped.
  const passed = new Map<Value | undefined, Set<string>>();
  for (const program of patchedPrograms(cluster)) {
    const shared = program.flags.all.filter(({ name }) => !PER_NODE.has(name));
    const signature = [
      program.name,
      program.startedBy,
      ...shared.map(({ name, value }) => `${name}=${value}`),
    ].join('\0');
    const known = getOrAdd(passed, program.config, () => new Set());
    if (!known.has(signature)) {
      known.add(signature);
      const reportAndForget: Report = (...finding) => {
        known.delete(signature);
        report(...finding);
      };
      const checks = CHECKS[program.name];
      const scope =
        which === 'combinations'
          ? startupScope(cluster, reportAndForget, program.name)
          : new CheckContext(cluster, reportAndForget, `${program.name} fails once it runs`);
      checks[which]?.(new SettingConstraints(program, scope));
    }
  }
}
