import {
  Cluster,
  HostFile,
  HostPathType,
  HostRole,
  SystemdUnit,
  SystemdUnitProps,
} from '../../../src';
import { HOST_ROLES } from '../../../src/model/record';
import { PATH_TYPES } from '../../../src/upstream/mount';
import { commandsOn, inOrder, planOf } from '../../operations/plan/support';
import { clusterWith, errorsOf, outputOf } from '../../support/synth';

const JOB = { name: 'backup', content: '[Service]\nType=oneshot\nExecStart=/bin/true\n' };
const TIMER = {
  name: 'backup.timer',
  content: '[Timer]\nOnCalendar=daily\n\n[Install]\nWantedBy=timers.target\n',
};

const having = (...units: SystemdUnitProps[]) => ({
  extend: (cluster: Cluster) =>
    units.map((unit) => new SystemdUnit(cluster, unit.name, { ...unit, hosts: ['w-1'] })),
});
const changed = (unit: SystemdUnitProps) => ({ ...unit, content: `${unit.content}# more\n` });

test('the first boot starts only a unit with an [Install] section, and before kubeadm', () => {
  const cluster = clusterWith({ workers: [{ name: 'w-1' }] });
  having(JOB, TIMER).extend(cluster);
  const { script, hostText, hostHas } = outputOf(cluster);
  expect(hostText('w-1', '/etc/systemd/system/backup.service')).toBe(JOB.content);
  expect(hostHas('cp-1', '/etc/systemd/system/backup.service')).toBe(false);
  expect(script('w-1')).toContain('restart_unit backup.timer');
  expect(script('w-1')).toMatch(/\nrestart_backup_timer_\w+\njoin_cluster\n/);
  expect(script('w-1')).not.toMatch(/restart(_unit)? backup.service/);
  expect(errorsOf(cluster)).toEqual([]);
});

test.each<[string, SystemdUnitProps[], SystemdUnitProps[], string[]]>([
  ['new units', [], [JOB, TIMER], ['backup.timer']],
  ['a changed timer', [JOB, TIMER], [JOB, changed(TIMER)], ['backup.timer']],
  ['a changed service that a timer starts', [JOB, TIMER], [changed(JOB), TIMER], []],
])('a plan runs the bootstrap script for %s', (_, before, after, restarts) => {
  const plan = planOf(having(...before), having(...after));
  expect(plan.steps.slice(1)).toMatchObject([{ host: 'w-1', restarts }]);
  expect(plan.steps[1].actions.map(({ type }) => type)).toContain('run-bootstrap');
  expect(plan.notUnderstood).toEqual([]);
});

test.each(['backup.service', 'backup.timer'])('a plan stops and deletes %s', (unit) => {
  const plan = planOf(having(JOB, TIMER), having());
  expect(commandsOn(plan, 'w-1')).toMatch(
    inOrder(`disable --now ${unit}`, 'rm -rf', `/etc/systemd/system/${unit}`, 'daemon-reload'),
  );
  expect(plan.notUnderstood).toEqual([]);
});

test('a unit restarts once for its own file and those that name it', () => {
  const cluster = clusterWith();
  const roles = [HostRole.WORKER];
  const { unitName } = new SystemdUnit(cluster, 'agent', { ...TIMER, name: 'agent', roles });
  new HostFile(cluster, 'env', {
    path: '/etc/agent.env',
    content: '',
    roles,
    restarts: [unitName],
  });
  expect(
    outputOf(cluster)
      .script('worker-1')
      .match(/restart(_unit)? agent.service/g),
  ).toEqual(['restart_unit agent.service']);
});

test.each<[object, string]>([
  [{ name: undefined }, 'name is missing'],
  [{ name: '../agent' }, 'name cannot be "../agent"'],
  [{ name: 'agent@.service' }, 'cannot start or stop a template'],
  [{ content: undefined }, 'content is missing'],
  [{ content: './agent.service' }, 'Give the text of a unit file'],
  [{ content: '[Service]\nEnvironment=A=<secret:value.a>\n' }, 'cannot hold a placeholder'],
])('%j is refused', (props, message) => {
  expect(() => new SystemdUnit(clusterWith(), 'unit', { ...JOB, ...props })).toThrow(message);
});

test('the constants name every role and path type', () => {
  expect(Object.values(HostRole)).toEqual(HOST_ROLES);
  expect(Object.values(HostPathType)).toEqual(PATH_TYPES);
});
