import { Rule } from '../rule';
import { gatesOf, judgeGates } from './gates';

export const FEATURE_GATE_VALUE: Rule = {
  id: 'feature-gate-value',
  severity: 'error',
  breaks:
    'A feature gate is set to something other than true or false, or is locked to the other value. The program exits at start-up.',
  fix: 'Write NAME=true or NAME=false. Remove a gate that is locked.',
  check(cluster, report) {
    for (const { name, enabled, at, inFlag } of gatesOf(cluster)) {
      if (inFlag && enabled === undefined) {
        report(at, `The feature gate ${name} needs "=true" or "=false", or the program exits.`);
      }
    }
    judgeGates(cluster, report, ({ name, enabled, owner }, { title, table }) => {
      const gate = table.get(name);
      return owner && gate?.locked && enabled === !gate.default
        ? {
            message: `In ${title} the feature gate ${name} is locked to ${gate.default}. It exits at start-up.`,
            remedy: 'Remove the gate.',
          }
        : undefined;
    });
  },
};
