import * as fs from 'node:fs';
import * as path from 'node:path';
import { installDebian } from '../../../projenrc/programs/install';
import { runIsolated } from '../../../projenrc/programs/isolated';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { HOSTILE_TEXT } from '../../support/hostile-text';
import { labPackages } from '../../support/lab/machine';
import { PrivateRoot } from '../../support/private-root';
import { treeOf } from '../../support/tree';
import { Workspace } from '../../support/workspace';
import { remove, renderSample, SAMPLE_HOSTS } from './sample';

jest.setTimeout(300_000);

const PROJECT = path.join(__dirname, '../../..');
const roots = new Map<string, PrivateRoot>();
let sample: Workspace;

beforeAll(async () => {
  installDebian(['shellcheck', 'systemd', 'nftables', 'python3', 'libseccomp2']);
  sample = await renderSample();
  for (const host of SAMPLE_HOSTS) {
    roots.set(host, new PrivateRoot(labPackages()));
    roots.get(host)!.copyTree(sample.tree(host));
  }
});

afterAll(() => {
  roots.forEach((root) => root.remove());
  remove(sample);
});

/** One path for each distinct text among the matching files of the examples and the sample. */
function distinctFiles(matches: (file: string, text: string) => boolean): string[] {
  const pathByText = new Map<string, string>();
  for (const folder of [path.join(PROJECT, 'dist'), sample.rendered]) {
    Object.entries(treeOf(folder))
      .filter(([file, text]) => matches(file, text))
      .forEach(([file, text]) => pathByText.set(text, path.join(folder, file)));
  }
  return [...pathByText.values()];
}

test("shellcheck passes on every script, and on the tests' own", () => {
  const scripts = distinctFiles((_, text) => text.startsWith('#!'));
  const support = path.join(PROJECT, 'test/support');
  const own = Object.keys(treeOf(support)).filter((file) => file.endsWith('.sh'));
  expect(new Set(scripts.map((file) => path.basename(file))).size).toBeGreaterThanOrEqual(9);

  const files = [...scripts, ...own.map((file) => path.join(support, file))];
  const { status, output } = runIsolated('shellcheck', ['--format=gcc', ...files]);
  expect({ status, output }).toEqual({ status: 0, output: '' });
});

test.each(SAMPLE_HOSTS)(
  'systemd-analyze has nothing to say about the units of %s',
  async (host) => {
    const root = roots.get(host)!;
    // What the packages would bring.
    const kubeletUnit = fs.readFileSync(
      path.join(PROJECT, 'test/support/lab/units/kubelet.service'),
    );
    root.write('/etc/systemd/system/kubelet.service', kubeletUnit);
    root.write('/usr/bin/kubelet', '', 0o755);
    root.write('/usr/local/bin/kube-proxy', '', 0o755);
    const verify = `cd /etc/systemd/system
    find . -maxdepth 1 -type f | xargs systemd-analyze verify --recursive-errors=no 2>&1`;
    expect(await root.sh(verify)).toBe('');

    await root.sh('echo Restrat=always >>/etc/systemd/system/cluster-firewall.service');
    expect((await root.run(verify)).output).toContain('Restrat');
  },
);

test('nft accepts every rule file', () => {
  const files = distinctFiles((file) => file.endsWith('.nft'));
  expect(files.length).toBeGreaterThan(2);
  for (const file of files) {
    expect([file, runIsolated('nft', ['-c', '-f', file])]).toMatchObject([file, { status: 0 }]);
    // The nft of kube-proxy's image crashes on a named set that a newer nft made.
    expect(fs.readFileSync(file, 'utf8')).not.toMatch(/^\s*(set|map) /m);
  }
});

test("the firewall loads twice alike, admits by host name, and leaves the host's own rules", async () => {
  const root = roots.get('etcd-1')!;
  root.write('/etc/hosts', '10.9.0.1 backup.example.com\n');
  const output = await root.sh(`
    nft add table inet own
    load-cluster-firewall.sh
    nft list ruleset >/tmp/first
    load-cluster-firewall.sh
    nft list ruleset | diff /tmp/first -
    nft list tables
    nft list chain inet cdk8s_kubeadm etcd_clients`);
  expect(output).toMatch(/^table inet own\n[^]*ip saddr 10\.9\.0\.1 accept[^]*drop/);
});

test("containerd knows every setting of its config, and reads the user's text intact", async () => {
  const toJson = 'import json, sys, tomllib; print(json.dumps(tomllib.load(sys.stdin.buffer)))';
  const read = async (command: string) =>
    JSON.parse(await roots.get('worker-1')!.sh(`${command} | python3 -c '${toJson}'`));
  // The dump is made from containerd's own structures, so it drops whatever they lack.
  const loaded = await read('containerd config dump');

  expect(loaded).toMatchObject(await read(`cat ${DEFAULT_PATH.containerdConfig}`));
  expect(loaded.plugins['io.containerd.grpc.v1.cri']).toMatchObject({
    sandbox_image: 'registry.k8s.io/pause:3.10',
    containerd: { runtimes: { runc: { options: { SystemdCgroup: true } } } },
    image_decryption: { key_model: HOSTILE_TEXT },
  });
});

test("containerd asks a registry's mirror for its images", async () => {
  const output = await roots.get('worker-1')!.sh(`
    python3 -m http.server --bind 127.0.0.1 --directory /tmp 5000 &>/tmp/requests &
    echo 'version = 2' >/tmp/plain.toml
    containerd --config /tmp/plain.toml &>/tmp/containerd.log &
    until ctr version &>/dev/null && (: </dev/tcp/127.0.0.1/5000) 2>/dev/null; do sleep 0.1; done
    ctr content fetch --hosts-dir /etc/containerd/certs.d registry.invalid/team/app:1 || true
    cat /tmp/requests`);
  expect(output).toContain('/v2/team/app/manifests/1?ns=registry.invalid');
});

test("the user's own commands reach the shell intact", async () => {
  const script = 'before-kubeadm.sh; cat /etc/before';
  expect(await roots.get('general')!.sh(script)).toBe(`${HOSTILE_TEXT}\n`);
});
