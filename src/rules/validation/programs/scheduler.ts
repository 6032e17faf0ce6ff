import { StartupChecks } from '../constraints';
import { COUNT, NOT_EMPTY, PERCENT, POSITIVE } from '../formats';
import {
  checkLeader,
  CONTENT_TYPE,
  isLeaderSettingInactive,
  LEADER_VALUES,
  LOGGING_SYNTAX,
} from './shared';

export const SCHEDULER: StartupChecks = {
  syntax: LOGGING_SYNTAX,
  values: {
    ...LEADER_VALUES,
    'clientConnection.burst': COUNT,
    'leaderElection.resourceName': NOT_EMPTY,
    'leaderElection.resourceNamespace': NOT_EMPTY,
    parallelism: POSITIVE,
    percentageOfNodesToScore: PERCENT,
    podInitialBackoffSeconds: POSITIVE,
  },
  runtimeChecks: { 'clientConnection.contentType': CONTENT_TYPE },
  isInactive: isLeaderSettingInactive,
  combinations(settings) {
    checkLeader(settings);
    settings.atMost('podInitialBackoffSeconds', 'podMaxBackoffSeconds');
    if (
      settings.number('clientConnection.burst') === 0 &&
      (settings.number('clientConnection.qps') ?? 1) > 0
    ) {
      const problem = `${settings.label('clientConnection.burst')} is 0`;
      settings.conflict(['clientConnection.burst'], problem, 'Use 1 or more.');
    }
    const { config, flags } = settings.program;
    if (
      config &&
      flags.has('config') &&
      !settings.has('clientConnection.kubeconfig') &&
      !settings.has('master')
    ) {
      const problem =
        'clientConnection.kubeconfig is missing, and --kubeconfig does not count beside --config';
      settings.scope.fail(
        config.get('clientConnection', 'kubeconfig'),
        problem,
        'Set it to /etc/kubernetes/scheduler.conf.',
      );
    }
  },
};
