import { installDebian } from '../../../projenrc/programs/install';
import { AwsCloud } from '../../../src';
import { cloudInitRoot } from '../../support/cloud-init';
import { PrivateRoot } from '../../support/private-root';
import { clusterWith, outputOf } from '../../support/synth';

jest.setTimeout(300_000);

const cluster = clusterWith({ cloud: new AwsCloud() });
cluster.addNodePool('general');
const SCRIPT = outputOf(cluster).script('general');
const STEP = `${/^use_private_dns_name\(\) {[^]*?^}/m.exec(SCRIPT)![0]}; use_private_dns_name`;

let root: PrivateRoot;
beforeEach(() => {
  root = cloudInitRoot();
});
afterEach(() => root.remove());

/** What cloud-init saves at boot, and later answers from. */
const savedFor = (region: string | null) => `mkdir -p /run/cloud-init /var/lib/cloud/instances/saved
ln -sfn instances/saved /var/lib/cloud/instance
echo '${JSON.stringify({ v1: { region } })}' >/run/cloud-init/instance-data-sensitive.json
touch /var/lib/cloud/instance/{user,vendor}-data.txt`;

/** The root has a host name of its own. */
function nameAfter(name: string, ...commands: string[]): Promise<string> {
  root.write('/etc/hostname', `${name}\n`);
  return root.sh(
    [`hostname ${name}`, ...commands, 'uname -n | cmp - /etc/hostname; uname -n'].join('\n'),
  );
}

test.each([
  ['ip-10-0-0-5.corp.example.com', 'us-east-1', 'ip-10-0-0-5.ec2.internal'],
  ['i-0123456789abcdef0', 'eu-west-1', 'i-0123456789abcdef0'],
  ['ip-10-0-0-5', null, 'ip-10-0-0-5'],
])('%s in %s joins as %s', async (name, region, expected) => {
  expect(await nameAfter(name, savedFor(region), STEP)).toBe(`${expected}\n`);
});

test("the name outlasts cloud-init's own at the next boot", async () => {
  root.write('/root/boot.yaml', 'hostname: ip-10-0-0-5\n');
  const boot = 'cloud-init --file /root/boot.yaml single --name update_hostname >&2';
  expect(await nameAfter('ip-10-0-0-5', boot, savedFor('eu-west-1'), STEP, boot)).toBe(
    'ip-10-0-0-5.eu-west-1.compute.internal\n',
  );
  expect(await root.sh('cat /var/lib/cloud/data/previous-hostname')).toBe('ip-10-0-0-5\n');
});

test('a machine that has joined keeps its name', async () => {
  root.write('/etc/kubernetes/kubelet.conf', 'joined');
  expect(await nameAfter('ip-10-0-0-5', savedFor('eu-west-1'), STEP)).toBe('ip-10-0-0-5\n');
});

test("shellcheck finds nothing in the pool's script", async () => {
  installDebian(['shellcheck']);
  root.write('/root/script', SCRIPT);
  expect(await root.sh('shellcheck /root/script')).toBe('');
});
