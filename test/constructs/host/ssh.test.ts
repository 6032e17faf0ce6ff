import { ClusterProps } from '../../../src';
import { parseRecord } from '../../../src/model/record-parser';
import { clusterWith, outputOf } from '../../support/synth';

function withLogins() {
  const cluster = clusterWith({
    hosts: { ssh: { user: 'ubuntu', port: 2222 } },
    controlPlane: [{ name: 'cp-1', address: '10.0.0.11', sshAddress: 'cp.example.com' }],
    workers: [{ name: 'worker-1', address: '10.0.0.31', host: { ssh: { user: 'root' } } }],
    etcd: {
      members: [
        {
          name: 'etcd-1',
          address: '10.0.0.21',
          sshAddress: 'fd00::21',
          host: { ssh: { sudo: false } },
        },
      ],
    },
  });
  cluster.addNodePool('batch');
  return outputOf(cluster);
}

test('each host records how its login differs from root at its address', () => {
  const { hosts } = parseRecord('cluster.json', withLogins().files['cluster.json']);
  expect(Object.fromEntries(Object.entries(hosts).map(([name, { ssh }]) => [name, ssh]))).toEqual({
    'cp-1': { user: 'ubuntu', port: 2222, sudo: true, address: 'cp.example.com' },
    'worker-1': { port: 2222 },
    'etcd-1': { user: 'ubuntu', port: 2222, address: 'fd00::21' },
    batch: { user: 'ubuntu', port: 2222, sudo: true },
  });
});

test('options that state the defaults change nothing', () => {
  const stated = clusterWith({
    hosts: { ssh: { user: 'root', sudo: false } },
    workers: [{ name: 'worker-1', address: '10.0.0.31', sshAddress: '10.0.0.31' }],
  });
  const { files, record } = outputOf(stated);
  expect(files).toEqual(outputOf(clusterWith()).files);
  expect(record.hosts['worker-1']).not.toHaveProperty('ssh');
});

test("the README's commands use the login", () => {
  const logins = withLogins().files['README.md'].match(
    /\bssh -\S+ \S+ \S+( 'sudo -n sh -c)?|\bssh \S+@/g,
  );
  expect(new Set(logins)).toEqual(
    new Set([
      "ssh -p 2222 ubuntu@cp.example.com 'sudo -n sh -c",
      'ssh -p 2222 root@10.0.0.31',
      'ssh -p 2222 ubuntu@fd00::21',
      "ssh -p 2222 ubuntu@MACHINE 'sudo -n sh -c",
    ]),
  );
});

test.each<[object, string]>([
  [{ hosts: { ssh: 'ubuntu' } }, 'hosts.ssh cannot be "ubuntu"'],
  [{ hosts: { ssh: { user: '-v' } } }, 'hosts.ssh.user cannot be "-v"'],
  [{ hosts: { ssh: { port: 65536 } } }, 'hosts.ssh.port cannot be 65536'],
  [{ hosts: { ssh: { sudo: 'no' } } }, 'hosts.ssh.sudo cannot be "no"'],
  [{ workers: [{ name: 'a', sshAddress: 'a:22' }] }, 'workers[0].sshAddress cannot be "a:22"'],
  [
    { etcd: { members: [{ name: 'a', address: '10.0.0.21', sshAddress: '-v' }] } },
    'members[0].sshAddress cannot be "-v"',
  ],
])('refuses %j', (props, message) => {
  expect(() => clusterWith(props as Partial<ClusterProps>)).toThrow(message);
});

test.each([{ user: '-v' }, { port: 0 }, { sudo: 'yes' }, { address: '-v' }])(
  'cluster.json cannot have the login %j',
  (ssh) => {
    const { record } = outputOf(clusterWith());
    record.hosts['cp-1'].ssh = ssh;
    expect(() => parseRecord('cluster.json', JSON.stringify(record))).toThrow(
      `hosts.cp-1.ssh.${Object.keys(ssh)[0]} cannot be`,
    );
  },
);
