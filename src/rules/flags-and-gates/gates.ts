import { gateTable, minorsFor, Release } from './releases';
import { addIfNew } from '../../core/collections';
import { ClusterModel, derived } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { patchedPrograms } from '../../model/patched-pods';
import { Program } from '../../model/program';
import { Value } from '../../model/read/value';
import { Gate } from '../../upstream/tables';
import { reportPerVersion, Verdict } from '../per-version';
import { Report } from '../rule';

export interface GateSetting {
  readonly name: string;
  /** `undefined` when it is not a boolean. */
  readonly enabled: boolean | undefined;
  readonly at: Value;
  readonly inFlag: boolean;
  /** Absent for kubeadm's own gates. */
  readonly owner?: Program;
}

/** Every gate that the files set, in a flag or in a config. */
export const gatesOf = derived((cluster): GateSetting[] => {
  const inConfig = (config: Value, owner?: Program): GateSetting[] =>
    config.get('featureGates').entries.map((at) => ({
      name: `${at.key}`,
      enabled: at.boolean,
      at,
      inFlag: false,
      owner,
    }));
  const configs = new Set<Value>();
  return [
    ...cluster.clusterConfigs.flatMap((config) => inConfig(config)),
    ...patchedPrograms(cluster).flatMap((owner) => [
      ...(owner.config && addIfNew(configs, owner.config) ? inConfig(owner.config, owner) : []),
      ...owner.flags.items('feature-gates').map(({ item, at }) => {
        const [name, ...value] = item.replace(/^kube:/, '').split('=');
        const enabled = goBoolean(value.join('=').trim());
        return { name: name.trim(), enabled, at, inFlag: true, owner };
      }),
    ]),
  ];
});

export function judgeGates(
  cluster: ClusterModel,
  report: Report,
  verdictFor: (gate: GateSetting, release: Release<Gate>, minor: number) => Verdict | undefined,
): void {
  for (const gate of gatesOf(cluster)) {
    if (gate.owner?.flags.has('emulated-version')) {
      cluster.unchecked.add(`The gates of ${gate.owner.name} depend on its emulated version.`);
      continue;
    }
    const inMinor = (minor: number): Verdict | undefined => {
      const release = gateTable(cluster, gate.owner, minor);
      return release && verdictFor(gate, release, minor);
    };
    reportPerVersion(cluster, report, gate.at, inMinor, minorsFor(cluster, gate.owner));
  }
}
