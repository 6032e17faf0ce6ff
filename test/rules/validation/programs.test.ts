import { checkClusters } from '../../../src/rules';
import { apartFromSupport } from '../../support/findings';
import { Program, sourcesOf } from '../../support/trial';
import { summary } from '../support';
import { CASES, Change, trialOf } from './cases';

const RULE_OF = {
  invalid: 'invalid-value',
  conflicting: 'conflicting-settings',
  unusable: 'unusable-value',
};

function findings(program: string, change: Change, version = '1.34.3') {
  const sources = sourcesOf(trialOf(program as Program, version, change));
  return apartFromSupport(checkClusters([sources]));
}

function nameAtFault(change: Change): string {
  return typeof change === 'string' ? change.slice(2, change.indexOf('=')) : Object.keys(change)[0];
}

describe.each(Object.entries(CASES))('%s', (program, cases) => {
  for (const [kind, rule] of Object.entries(RULE_OF)) {
    for (const change of cases[kind as 'invalid'] ?? []) {
      test(`${rule}: ${JSON.stringify(change)}`, () => {
        const found = findings(program, change).filter((finding) => finding.rule === rule);
        expect(found.map(({ message }) => message).join()).toContain(nameAtFault(change));
      });
    }
  }
  test.each(cases.sound)('accepts %j', (change) => {
    const errors = findings(program, change).filter(({ severity }) => severity === 'error');
    expect(errors.map(summary)).toEqual([]);
  });
});

test.each<[string, Change, string, string]>([
  ['kubelet', { memorySwap: { swapBehavior: 'NoSwap' } }, '1.30.3', '1.29.4'],
  ['kubelet', { imageMaximumGCAge: '168h' }, '1.30.3', '1.29.4'],
  ['kubelet', { crashLoopBackOff: { maxContainerRestartPeriod: '10s' } }, '1.35.0', '1.34.3'],
  ['kube-proxy', { nodePortAddresses: ['primary'] }, '1.31.4', '1.30.3'],
  [
    'kube-controller-manager',
    '--controllers=*,bootstrapsigner,selinux-warning-controller',
    '1.32.3',
    '1.31.4',
  ],
  ['kubelet', { enforceNodeAllocatable: ['pods', 'pods'] }, '1.30.3', '1.31.4'],
  ['kubelet', { cgroupsPerQOS: false, enforceNodeAllocatable: ['none'] }, '1.31.4', '1.30.3'],
  ['kube-proxy', { portRange: '9-1' }, '1.31.4', '1.30.3'],
  ['kube-proxy', { mode: 'ipvs', iptables: { minSyncPeriod: '1m' } }, '1.31.4', '1.30.3'],
  ['kube-scheduler', '--show-hidden-metrics-for-version=1.32', '1.33.4', '1.34.3'],
])('%s takes %j on %s and not on %s', (program, change, takes, refuses) => {
  expect(findings(program, change, takes).map(summary)).toEqual([]);
  expect(findings(program, change, refuses).map(({ severity }) => severity)).toContain('error');
});

test('a name that a release newer than the tables may know is only a warning', () => {
  const found = findings('kubelet', { topologyManagerPolicy: 'tight' }, '1.60.0');
  const own = found.filter(({ rule }) => rule === 'invalid-value');
  expect(own.map(({ severity }) => severity)).toEqual(['warning']);
});
