import * as fs from 'node:fs';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { etcdBin, TESTED_VERSIONS } from '../../../projenrc/programs/install';
import { Network, Started } from '../../../projenrc/programs/isolated';
import { Cluster } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { etcdStandIn } from '../../support/etcd-stand-in';
import { RenderedHost, Workspace } from './rendered';

jest.setTimeout(300_000);

const MEMBERS = ['etcd-1', 'etcd-2', 'etcd-3'];
const POD = `${DEFAULT_PATH.staticPods}/etcd.yaml`;
const ADDRESSING = [
  { by: 'IPv4 address', prefix: '10.0.0.', mask: '/24', named: false },
  { by: 'IPv6 address', prefix: 'fd00::', mask: '/64 nodad', named: false },
  { by: 'host name', prefix: '10.0.0.', mask: '/24', named: true },
];
const CASES = TESTED_VERSIONS.map((version, index) => ({ version, ...ADDRESSING[index % 3] }));

describe.each(CASES)('etcd for Kubernetes $version, by $by', ({ version, prefix, mask, named }) => {
  const ipOf = (member: string) => `${prefix}2${MEMBERS.indexOf(member) + 1}`;
  const containerOf = (member: string) => hosts[member].documents(POD)[0].spec.containers[0];
  const running: Record<string, Started> = {};
  let workspace: Workspace;
  let hosts: Record<string, RenderedHost>;
  /** The control plane, which also holds the bridge between the members. */
  let hub: Network;

  beforeAll(async () => {
    workspace = new Workspace();
    workspace.synth((app) => {
      new Cluster(app, 'prod', {
        kubernetesVersion: version,
        controlPlane: [{ name: 'cp-1', address: `${prefix}11` }],
        etcd: {
          version: etcdStandIn(version),
          members: MEMBERS.map((name) => ({ name, address: named ? `${name}.test` : ipOf(name) })),
          quotaBytes: 4 * 2 ** 30,
          compactionRetention: '8h',
        },
      });
    });
    const cluster = await workspace.render('prod');
    hosts = Object.fromEntries(cluster.hosts.map((host) => [host.name, host]));
    const names = MEMBERS.map((name) => `${ipOf(name)} ${name}.test\n`).join('');
    cluster.hosts.forEach((host) => fs.writeFileSync(`${host.root}/etc/hosts`, names));

    hub = await Network.create([], hosts['cp-1'].mounts);
    const input = `link add br0 up type bridge\naddress add ${prefix}11${mask} dev br0\n`;
    expect(hub.run('ip', ['-batch', '-'], { input })).toMatchObject({ status: 0 });
    MEMBERS.forEach((name) => (running[name] = start(name)));
  });

  afterAll(async () => {
    await hub?.close();
    workspace.remove();
  });

  /** Runs the pod's own command, with its host's files and a network of its own. */
  function start(member: string): Started {
    const script = `
      ${hosts[member].mounts}
      ip link add eth0 type veth peer name ${member} netns /proc/self/fd/8
      nsenter --net=/proc/self/fd/8 ip link set ${member} master br0 up
      ip address add ${ipOf(member)}${mask} dev eth0
      ip link set eth0 up
      ip link set lo up
      exec "$@"`;
    const [program, ...flags] = containerOf(member).command;
    const command = ['sh', '-ec', script, 'sh', path.join(etcdBin(version), program), ...flags];
    const leaveHub = 'exec 8</proc/self/ns/net; exec unshare --net --mount "$@"';
    return hub.start('sh', ['-c', leaveHub, 'sh', ...command]);
  }

  /** Speaks to etcd as kubeadm tells the API server to. */
  function etcdctl(args: string[], overrides: object = {}) {
    const { external } = hosts['cp-1'].documents(HOST_PATH.kubeadmConfig)[1].etcd;
    const { endpoints, caFile, certFile, keyFile } = { ...external, ...overrides };
    return hub.run(path.join(etcdBin(version), 'etcdctl'), [
      ...[`--endpoints=${endpoints}`, `--cacert=${caFile}`, '--command-timeout=2s'],
      ...(certFile ? [`--cert=${certFile}`, `--key=${keyFile}`] : []),
      ...args,
    ]);
  }

  async function eventually(works: () => boolean): Promise<void> {
    for (const deadline = Date.now() + 90_000; !works(); await sleep(200)) {
      if (Date.now() > deadline) {
        throw new Error(MEMBERS.map((name) => running[name].output.slice(-1500)).join('\n\n'));
      }
    }
  }

  test('the members form a quorum that the API server can write to', async () => {
    await eventually(() => etcdctl(['endpoint', 'health']).status === 0);
    await eventually(() => etcdctl(['put', 'key', 'value']).status === 0);
    const { members } = JSON.parse(etcdctl(['member', 'list', '--write-out=json']).stdout);
    expect(members.map((member: any) => member.name).sort()).toEqual(MEMBERS);
    expect(members.flatMap((member: any) => member.peerURLs)).toEqual(
      MEMBERS.map(() => expect.stringMatching(/^https:/)),
    );
  });

  test("the pod's probes pass", async () => {
    const { startupProbe, livenessProbe, readinessProbe } = containerOf('etcd-1');
    const urls = [startupProbe, livenessProbe, readinessProbe].map(
      ({ httpGet }) => `http://${httpGet.host}:${httpGet.port}${httpGet.path}`,
    );
    const probe = `for (const url of ${JSON.stringify(urls)}) console.log((await fetch(url)).status)`;
    const inside = ['--net', `--target=${running['etcd-1'].child.pid}`];
    const node = [process.execPath, '--input-type=module', '--eval', probe];
    await eventually(() => hub.run('nsenter', [...inside, ...node]).stdout === '200\n200\n200\n');
  });

  // These wait for timeouts and do not depend on the minor, so one case has them.
  if (version === TESTED_VERSIONS[0]) {
    test('a client with no certificate, or one from another CA, is refused', () => {
      const foreign = {
        certFile: `${DEFAULT_PATH.pki}/ca.crt`,
        keyFile: `${DEFAULT_PATH.pki}/ca.key`,
      };
      for (const credentials of [{ certFile: undefined }, foreign]) {
        expect(etcdctl(['get', 'key'], credentials).stderr).toContain('deadline exceeded');
      }
      expect(etcdctl(['get', 'key']).stdout).toBe('key\nvalue\n');
    });

    test('a planted flag stops a member', () => {
      const [program, ...flags] = containerOf('etcd-1').command;
      const { stderr } = hub.run(path.join(etcdBin(version), program), [...flags, '--planted']);
      expect(stderr).toContain('not defined: -planted');
    });

    test('writes outlive one member, and not two', async () => {
      await running['etcd-1'].stop();
      await eventually(() => etcdctl(['put', 'key', 'two members']).status === 0);
      await running['etcd-2'].stop();
      expect(etcdctl(['put', 'key', 'one member']).status).toBe(1);
    });
  }
});
