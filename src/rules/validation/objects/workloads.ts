// The specs of DaemonSets, Deployments, StatefulSets and their disruption budgets.
import { isSet, Value } from '../../../model/read/value';
import { all, atMostOne, Check, fields, oneOf } from '../check';
import { integer, matching } from '../formats';
import { METADATA, SELECTOR, selects } from './metadata';
import { mountsWith, POD, WHOLE_POD } from './pod';

const COUNT = integer(0, 2 ** 31 - 1);

function countOr(percentage: Check): Check {
  return (value, scope) => (value.number === undefined ? percentage : COUNT)(value, scope);
}
const SHARE = countOr(matching(/^0*(100|\d\d?)%$/, 'a number, or a percentage up to "100%"'));
const SURGE = countOr(matching(/^\d+%$/, 'a number, or a percentage such as "25%"'));

function isZero(value: Value, byDefault: boolean): boolean {
  return value.exists ? /^0+%?$/.test(value.text ?? '') : byDefault;
}

const SELECTS_ITS_PODS: Check = (spec, scope) => {
  const [selector, labels] = [spec.get('selector'), spec.get('template', 'metadata', 'labels')];
  if (
    selector.get('matchLabels').entries.length === 0 &&
    !isSet(selector.get('matchExpressions'))
  ) {
    scope.fail(selector, `${selector.field} is empty`, 'Select at least one label.');
  } else if (!selects(selector, labels)) {
    const remedy = 'Give the pods every label that the selector has.';
    scope.fail(labels, `${labels.field} does not match ${selector.field}`, remedy);
  }
};

/** Server-side apply can merge a part of a workload into one that exists. Such a part has no selector. */
const WHOLE: Check = (spec, scope) => {
  if (!spec.get('selector').exists) {
    scope
      .with({ severity: 'warning' }, 'the API server refuses the object unless it already exists')
      .fail(spec.get('selector'), 'spec.selector is missing', 'Select the labels of the pods.');
    return;
  }
  const claims = spec
    .get('volumeClaimTemplates')
    .items.map((one) => one.get('metadata', 'name').raw);
  SELECTS_ITS_PODS(spec, scope);
  fields({ 'template!': fields({ 'spec!': all(WHOLE_POD, mountsWith(claims)) }) })(spec, scope);
};

export const WORKLOAD = fields(
  {
    replicas: COUNT,
    minReadySeconds: COUNT,
    revisionHistoryLimit: COUNT,
    selector: SELECTOR,
    template: fields({
      metadata: METADATA,
      spec: all(POD, fields({ restartPolicy: oneOf('', 'Always') })),
    }),
  },
  WHOLE,
);

const DAEMON_SET_ROLLING_UPDATE = fields(
  { maxUnavailable: SHARE, maxSurge: SHARE },
  (roll, scope) => {
    const [unavailable, surge] = [roll.get('maxUnavailable'), roll.get('maxSurge')];
    if (isZero(unavailable, false) === isZero(surge, true)) {
      const state = isZero(surge, true) ? 'both 0' : 'both above 0';
      scope.fail(
        unavailable,
        `${unavailable.field} and maxSurge are ${state}`,
        'Set just one to 0.',
      );
    }
  },
);

export const DAEMON_SET = all(
  WORKLOAD,
  fields({
    updateStrategy: fields({ type: oneOf('', 'RollingUpdate', 'OnDelete') }, (strategy, scope) => {
      if (strategy.get('type').raw !== 'OnDelete' && strategy.get('rollingUpdate').exists) {
        DAEMON_SET_ROLLING_UPDATE(strategy.get('rollingUpdate'), scope);
      }
    }),
  }),
);

const DEPLOYMENT_ROLLING_UPDATE = fields(
  { maxUnavailable: SHARE, maxSurge: SURGE },
  (roll, scope) => {
    const unavailable = roll.get('maxUnavailable');
    if (roll.parent?.get('type').raw === 'Recreate') {
      scope.fail(roll, `${roll.field} is set beside the type Recreate`, 'Remove it.');
    } else if (isZero(unavailable, false) && isZero(roll.get('maxSurge'), false)) {
      scope.fail(unavailable, `${unavailable.field} and maxSurge are both 0`, 'Raise one of them.');
    }
  },
);

export const DEPLOYMENT = all(
  WORKLOAD,
  fields({
    strategy: fields({
      type: oneOf('', 'RollingUpdate', 'Recreate'),
      rollingUpdate: DEPLOYMENT_ROLLING_UPDATE,
    }),
  }),
);

export const DISRUPTION_BUDGET = fields(
  { minAvailable: SHARE, maxUnavailable: SHARE, selector: SELECTOR },
  atMostOne('minAvailable', 'maxUnavailable'),
);
