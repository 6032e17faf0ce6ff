import { addIfNew, ownValue } from '../../core/collections';
import { flagTypeOf } from '../../model/flag-types';
import { FlagValue } from '../../model/flags';
import { patchedPrograms } from '../../model/patched-pods';
import { Program } from '../../model/program';
import { Value } from '../../model/read/value';
import { Rule } from '../rule';
import { CheckContext } from '../validation/check';
import { FLAG_FORMATS } from '../validation/formats';
import { checkParsedFields } from '../validation/parsed-fields';
import { CHECKS, checkValues, startupScope } from '../validation/programs';

function checkFlagSyntax(program: Program, scope: CheckContext): void {
  for (const flag of program.flags.all.filter(({ value }) => value !== undefined)) {
    const type = flagTypeOf(program, flag.name, scope.cluster);
    const check = type && (ownValue(CHECKS[program.name].syntax, flag.name) ?? FLAG_FORMATS[type]);
    // In a pod, what follows a bare switch is the next word of the command, and not its value.
    const isBare = program.startedBy === 'pod' && type === 'bool' && !flag.at.text?.includes('=');
    if (check && !isBare) {
      check(new FlagValue(flag), scope);
    }
    if (program.node && /^[^"']*\s[^-\s]/.test(flag.value ?? '')) {
      const problem = `--${flag.name} has a space, at which systemd splits the kubelet's arguments`;
      scope.fail(new FlagValue(flag), problem, 'Remove the space.');
    }
  }
}

export const INVALID_VALUE: Rule = {
  id: 'invalid-value',
  severity: 'error',
  breaks:
    'A flag or config field of a control-plane component, etcd, the kubelet or kube-proxy has an invalid value, such as a duration without a unit or a number out of range. kubeadm does not check it, and the program exits at start-up.',
  fix: 'Use a value of the kind that the finding names.',
  check(cluster, report) {
    checkValues(cluster, report, 'values');
    const seen = new Set<Value>();
    for (const program of patchedPrograms(cluster)) {
      const scope = startupScope(cluster, report, program.name);
      checkFlagSyntax(program, scope);
      if (program.config && addIfNew(seen, program.config)) {
        checkParsedFields(program.config, scope);
      }
    }
  },
};
