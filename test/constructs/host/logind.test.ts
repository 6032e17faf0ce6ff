import { ClusterProps } from '../../../src';
import { LOGIND_DROP_IN } from '../../../src/constructs/host/logind';
import { commandsOn, planOf } from '../../operations/plan/support';
import { clusterWith, outputOf } from '../../support/synth';

function delaysOf(props: Partial<ClusterProps>): (string | undefined)[] {
  const { files } = outputOf(clusterWith(props));
  return ['cp-1', 'worker-1'].map(
    (host) => /^InhibitDelayMaxSec=(.*)/m.exec(files[`hosts/${host}${LOGIND_DROP_IN}`] ?? '')?.[1],
  );
}

const BY_PRIORITY = [
  { priority: 0, shutdownGracePeriodSeconds: 60 },
  { priority: 1000, shutdownGracePeriodSeconds: 45 },
];

test.each([
  [{}, undefined],
  [{ shutdownGracePeriod: '0s' }, undefined],
  [{ shutdownGracePeriod: '10s' }, '30'],
  [{ shutdownGracePeriod: '1m30.5s', shutdownGracePeriodCriticalPods: '20s' }, '91'],
  [{ shutdownGracePeriodByPodPriority: BY_PRIORITY }, '105'],
])('%j asks logind for %s', (config, seconds) => {
  expect(delaysOf({ kubelet: { config } })).toEqual([seconds, seconds]);
});

test("a node's own setting counts", () => {
  const kubelet = { config: { shutdownGracePeriod: '5m' } };
  const workers = [{ name: 'worker-1', address: '10.0.0.31', kubelet }];
  expect(delaysOf({ workers })).toEqual([undefined, '300']);
});

test('setting it and dropping it drain nothing', () => {
  const kubelet = { config: { shutdownGracePeriod: '2m' } };
  for (const plan of [planOf({}, { kubelet }), planOf({ kubelet }, { kubelet: undefined })]) {
    expect(plan.notUnderstood).toEqual([]);
    expect(commandsOn(plan, 'w-1')).toContain(LOGIND_DROP_IN);
    expect(commandsOn(plan, 'w-1')).not.toMatch(/drain|cordon/);
  }
});
