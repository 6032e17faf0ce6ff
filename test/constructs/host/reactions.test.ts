import { Cluster, HostFile, HostFileProps } from '../../../src';
import { commandsOn, inOrder, planOf } from '../../operations/plan/support';
import { clusterWith, outputOf } from '../../support/synth';

const UNIT = {
  path: '/etc/systemd/system/agent.service',
  content: '[Service]\n',
  restarts: ['agent'],
};
const ENVIRONMENT = { path: '/etc/default/agent', content: 'A=1\n', restarts: ['agent.service'] };
const DROP_IN = {
  path: '/etc/systemd/system/containerd.service.d/proxy.conf',
  content: '[Service]\n',
  restarts: ['containerd'],
};
const SYSCTL = {
  path: '/etc/sysctl.d/90-own.conf',
  content: 'a = 1\n',
  onChange: ['sysctl --system'],
};

const having = (...files: HostFileProps[]) => ({
  extend: (cluster: Cluster) =>
    files.map((file, index) => new HostFile(cluster, `f${index}`, { ...file, hosts: ['w-1'] })),
});
const changed = (file: HostFileProps) => ({ ...file, content: `${file.content}# more\n` });

test('at bootstrap, commands run first, each unit restarts once, and only its own file enables it', () => {
  const cluster = clusterWith({ workers: [{ name: 'w-1' }] });
  having(UNIT, DROP_IN, ENVIRONMENT, SYSCTL).extend(cluster);
  const { script, record } = outputOf(cluster);
  expect(
    Object.keys(record.hosts['w-1'].steps)
      .slice(-5)
      .map((name) => name.replace(/_[\da-f]{6}$/, '')),
  ).toEqual([
    'start_containerd',
    'on_change_90_own_conf',
    'restart_containerd_service',
    'restart_agent_service',
    'join_cluster',
  ]);
  expect(script('w-1')).toMatch(inOrder(UNIT.path, ENVIRONMENT.path, 'restart_unit agent.service'));
  expect(script('w-1')).toMatch(
    inOrder(DROP_IN.path, 'daemon-reload && systemctl restart containerd.service'),
  );
});

test.each<[string, HostFileProps[], HostFileProps[], string[]]>([
  ['a new unit', [], [UNIT], ['agent']],
  ["a unit's changed file", [UNIT, ENVIRONMENT], [UNIT, changed(ENVIRONMENT)], ['agent']],
  ['a changed sysctl file', [SYSCTL], [changed(SYSCTL)], []],
  ['changed commands', [SYSCTL], [{ ...SYSCTL, onChange: ['true'] }], []],
  [
    'a restart that is new for an old file',
    [{ ...ENVIRONMENT, restarts: [] }],
    [ENVIRONMENT],
    ['agent'],
  ],
  ["a unit's file that leaves", [UNIT, ENVIRONMENT], [UNIT], ['agent']],
])('a plan runs the bootstrap script for %s', (_, before, after, restarts) => {
  const plan = planOf(having(...before), having(...after));
  expect(plan.steps.slice(1)).toMatchObject([
    { host: 'w-1', title: 'Apply the host settings', restarts },
  ]);
  const changes = plan.steps[1].actions.filter(({ type }) => type !== 'accept-files');
  expect(changes.at(-1)?.type).toBe('run-bootstrap');
  expect(plan.notUnderstood).toEqual([]);
});

test('a plan restarts what read a drop-in that leaves, and waits for the node', () => {
  const plan = planOf(having(DROP_IN), having());
  expect(commandsOn(plan, 'w-1')).toMatch(
    inOrder(`rm -rf ${DROP_IN.path}`, 'try-restart containerd.service', 'condition=Ready'),
  );
});

test('a plan stops a unit that leaves, and forgets that it was started', () => {
  const commands = commandsOn(planOf(having(UNIT, ENVIRONMENT), having()), 'w-1');
  expect(commands).toMatch(
    inOrder('disable --now agent.service', 'rm -f /var/lib/cdk8s-kubeadm/restart_agent'),
  );
  expect(commands).not.toContain('try-restart');
});

test.each<[object, string]>([
  [{ restarts: 'agent' }, 'restarts cannot be "agent". Use a list'],
  [{ restarts: ['a; reboot'] }, 'restarts cannot be ["a; reboot"]'],
  [{ onChange: [''] }, 'onChange cannot be [""]. Use a list of commands'],
])('%j is refused', (props, message) => {
  expect(() => new HostFile(clusterWith(), 'file', { ...UNIT, ...props })).toThrow(
    `prod/file: ${message}`,
  );
});
