// What a pod says about where it may run.
import { Check, each, fields, oneOf, orEmpty } from '../check';
import { INTEGER, integer, LABEL_KEY, LABEL_VALUE, POSITIVE, TAINT_EFFECT, TEXT } from '../formats';
import { requirement, SELECTOR, untilGate } from './metadata';

const OPERATOR = untilGate(
  'TaintTolerationComparisonOperators',
  35,
  oneOf('', 'Equal', 'Exists'),
  oneOf('', 'Equal', 'Exists', 'Lt', 'Gt'),
);

const TOLERATION_PARTS: Check = (toleration, scope) => {
  const [key, operator, value, effect, seconds] = [
    'key',
    'operator',
    'value',
    'effect',
    'tolerationSeconds',
  ].map((name) => toleration.get(name));
  if (!key.raw && operator.raw !== 'Exists') {
    scope.fail(operator, `${toleration.field} has no key`, 'Set key, or operator to Exists.');
  }
  if (value.raw && operator.raw === 'Exists') {
    scope.fail(value, `${value.field} is set beside Exists`, 'Remove it, or use Equal.');
  }
  if (seconds.exists && effect.raw !== 'NoExecute') {
    scope.fail(seconds, `${seconds.field} is set without NoExecute`, 'Remove it, or set effect.');
  }
};

export const TOLERATION = fields(
  {
    key: orEmpty(LABEL_KEY),
    operator: OPERATOR,
    value: LABEL_VALUE,
    effect: orEmpty(TAINT_EFFECT),
    tolerationSeconds: INTEGER,
  },
  TOLERATION_PARTS,
);

const WEIGHT = integer(1, 100);
const NODE_TERM = fields({ matchExpressions: each(requirement('Lt', 'Gt')) });
const POD_TERM = fields({ labelSelector: SELECTOR, 'topologyKey!': LABEL_KEY });
const POD_AFFINITY = fields({
  requiredDuringSchedulingIgnoredDuringExecution: each(POD_TERM),
  preferredDuringSchedulingIgnoredDuringExecution: each(
    fields({ 'weight!': WEIGHT, 'podAffinityTerm!': POD_TERM }),
  ),
});

export const AFFINITY = fields({
  nodeAffinity: fields({
    requiredDuringSchedulingIgnoredDuringExecution: fields({
      'nodeSelectorTerms!': each(NODE_TERM),
    }),
    preferredDuringSchedulingIgnoredDuringExecution: each(
      fields({ 'weight!': WEIGHT, preference: NODE_TERM }),
    ),
  }),
  podAffinity: POD_AFFINITY,
  podAntiAffinity: POD_AFFINITY,
});

export const SPREAD_CONSTRAINT = fields({
  'maxSkew!': POSITIVE,
  'topologyKey!': TEXT,
  'whenUnsatisfiable!': oneOf('DoNotSchedule', 'ScheduleAnyway'),
  labelSelector: SELECTOR,
});
