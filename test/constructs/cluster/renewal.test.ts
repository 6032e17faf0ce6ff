import { HostFile } from '../../../src';
import { RENEWAL, RENEWAL_UNITS } from '../../../src/model/renewal';
import { commandsOn, inOrder, planOf } from '../../operations/plan/support';
import { clusterWith, machines, outputOf } from '../../support/synth';

const [, TIMER] = RENEWAL_UNITS;

test('only control planes get the timer, and only unless it is turned off', () => {
  const etcd = { members: machines('etcd', 1, 21) };
  const [on, off] = [undefined, false].map((renewCertificates) =>
    outputOf(clusterWith({ etcd, renewCertificates })),
  );
  expect(['cp-1', 'worker-1', 'etcd-1'].filter((host) => on.hostHas(host, TIMER))).toEqual([
    'cp-1',
  ]);
  expect(on.files['README.md']).toMatch(/last 365 days\..* renews them when 121 days are left/);
  expect(Object.values(off.files).filter((text) => text.includes(RENEWAL.timer))).toEqual([]);
  expect(() => clusterWith({ renewCertificates: 'false' as any })).toThrow('Use true or false');
});

test('the validity decides when it looks and when it renews', () => {
  const cluster = clusterWith({ clusterConfig: { certificateValidityPeriod: '30h' } });
  const output = outputOf(cluster);
  expect(output.hostText('cp-1', TIMER)).toContain('OnUnitActiveSec=1080\n');
  expect(output.hostText('cp-1', RENEWAL.script)).toContain('lasts 36000 ');
  expect(output.files['README.md']).toContain('when 10 hours are left');
});

test('turning it on starts only the timer, and turning it off stops it', () => {
  const on = planOf({ renewCertificates: false }, { renewCertificates: true });
  const off = planOf({}, { renewCertificates: false });
  expect([on, off].map(({ steps }) => steps.flatMap(({ restarts }) => restarts))).toEqual([
    Array(3).fill(RENEWAL.timer),
    [],
  ]);
  expect(commandsOn(off, 'cp-2')).toContain(`systemctl disable --now ${RENEWAL.timer}`);
});

test('an upgrade, which renews admin.conf, restarts kube-vip', () => {
  const before = { kubeVip: { address: '10.0.0.10' }, controlPlaneEndpoint: undefined };
  expect(commandsOn(planOf(before, { kubernetesVersion: '1.33.5' }), 'cp-2')).toMatch(
    inOrder('kubeadm upgrade node', 'kube-vip', 'kill $old'),
  );
});

test("a user's own timer of that name stays, alone", () => {
  const cluster = clusterWith();
  new HostFile(cluster, 'own', { path: TIMER, content: '[Timer]\n' });
  const output = outputOf(cluster);
  expect(output.hostText('cp-1', TIMER)).toBe('[Timer]\n');
  expect(output.hostHas('cp-1', RENEWAL.script)).toBe(false);
});
