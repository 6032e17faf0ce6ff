import { KUBERNETES_PROGRAMS, LONG_GONE } from './releases';
import { didYouMean } from '../../core/suggest';
import { featureGatesOf, Gate, Table } from '../../upstream/tables';
import { explainMissingName } from '../per-version';
import { Rule } from '../rule';
import { GateSetting, judgeGates } from './gates';

function gateRemedy(
  { name, owner }: GateSetting,
  table: Table<Gate>,
  minor: number,
): string | undefined {
  if (!owner && featureGatesOf('kube-apiserver', minor).get(name)) {
    return "It is a component's gate, and featureGates here holds only kubeadm's own. Move it to the component's feature-gates flag.";
  }
  if (owner && featureGatesOf('kubeadm', minor).get(name)) {
    return "It is kubeadm's own gate. Move it to featureGates of the ClusterConfiguration.";
  }
  const owners = KUBERNETES_PROGRAMS.filter((other) => featureGatesOf(other, minor).get(name));
  if (owners.length > 0) {
    return `It is a gate of ${owners.join(' and ')}. Move it there.`;
  }
  return table.removedIn(name) || table.addedIn(name) ? undefined : didYouMean(name, table.names);
}

export const UNKNOWN_FEATURE_GATE: Rule = {
  id: 'unknown-feature-gate',
  severity: 'error',
  breaks:
    'A feature gate does not exist in this version of the program. It was removed, is not added yet, is misspelt or belongs to another program, such as kubeadm. The program exits at start-up.',
  fix: 'Remove the gate.',
  check(cluster, report) {
    judgeGates(cluster, report, (gate, { title, table, major }, minor) => {
      if (table.get(gate.name)) {
        return undefined;
      }
      const { why, unsure } = explainMissingName(table, gate.name, {
        major,
        longGone: LONG_GONE.has(gate.name),
      });
      const message = `${title} has no feature gate ${gate.name}${why}. It exits at start-up.`;
      return { message, remedy: gateRemedy(gate, table, minor), unsure };
    });
  },
};
