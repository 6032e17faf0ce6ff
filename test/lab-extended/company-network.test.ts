// A running cluster gets a proxy, a CA and secrets in its files, changes a value, and loses them.
import * as fs from 'node:fs';
import { HostFile, HostOptions } from '../../src';
import { toYaml } from '../../src/core/yaml';
import { UNDO_SCRIPT } from '../../src/operations/plan/actions/undo';
import { apply, APPLY, expectInSync, failing, logs, problems, SECRETS } from '../lab/commands';
import { CA_PEM } from '../support/certificates';
import { HOSTILE_TEXT } from '../support/hostile-text';
import { Deployment, Lab, labSuite } from '../support/lab';

const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11' };
const WORKER = { name: 'w-1', address: '10.77.0.31' };
const COMPANY: HostOptions = {
  // Nothing listens there, so whatever of the cluster's went through it would fail.
  proxy: { url: 'http://ada:<secret:value.proxy>@127.0.0.1:3128' },
  caCertificates: [CA_PEM],
  beforePackages: ['printf %s "<secret:value.token>" >/root/from-hook'],
};
const UNIT = `[Service]
Type=oneshot
EnvironmentFile=/etc/default/agent
ExecStart=/bin/sh -c 'printenv TOKEN >/root/from-unit'
[Install]
WantedBy=multi-user.target
`;

let deployment: Deployment;

function describe(hosts: HostOptions): void {
  deployment.describe({ controlPlane: [CONTROL_PLANE], workers: [WORKER], hosts }, (cluster) => {
    const files = {
      '/etc/systemd/system/agent.service': UNIT,
      '/etc/default/agent': 'TOKEN=<secret:value.token>\n',
    };
    for (const [path, content] of Object.entries(files)) {
      new HostFile(cluster, path, { path, content, restarts: ['agent'] });
    }
  });
}

function setValues(values: Record<string, string>): void {
  const secrets = deployment.secrets();
  const changed = { ...secrets, values: { ...secrets.values, ...values } };
  fs.writeFileSync(deployment.secretsFile, toYaml(changed));
}

const onWorker = (lab: Lab, script: string): Promise<string> => lab.host('w-1').sh(script);
const PID = 'systemctl show --value --property MainPID containerd';
const proxyOfContainerd = (lab: Lab): Promise<string> =>
  onWorker(lab, `tr '\\0' '\\n' </proc/$(${PID})/environ | sed -n s/^HTTPS_PROXY=//p`);
const isTrusted = async (lab: Lab): Promise<boolean> =>
  (await onWorker(lab, 'cat /etc/ssl/certs/ca-certificates.crt')).includes(CA_PEM.split('\n')[2]);

const step = labSuite('company', async (lab) => {
  deployment = new Deployment(lab);
  describe({});
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
  setValues({ token: 'the first token', proxy: 'p@ss word' });
  await lab.addHosts([
    { ...CONTROL_PLANE, role: 'control-plane' },
    { ...WORKER, role: 'worker' },
  ]);
  for (const host of lab.hosts) {
    await host.sh(
      'mkdir -p /etc/ssl/certs; echo mozilla/ISRG_Root_X1.crt >/etc/ca-certificates.conf',
    );
  }
  await apply(lab);
});

step('after a rollback, the documented command takes a CA out of the trust store', async (lab) => {
  describe({ caCertificates: [CA_PEM], afterKubeadm: ['[[ $(hostname) != w-1 ]]'] });
  await failing(lab, APPLY);
  await apply(lab, '--rollback');
  await onWorker(lab, 'update-ca-certificates --fresh; systemctl restart containerd');
  expect(await isTrusted(lab)).toBe(false);
  describe({});
  await expectInSync(lab, SECRETS);
});

step('the options reach running hosts, and no user but root sees a secret', async (lab) => {
  describe(COMPANY);
  await apply(lab);
  expect(await proxyOfContainerd(lab)).toBe('http://ada:p%40ss%20word@127.0.0.1:3128');
  expect(await isTrusted(lab)).toBe(true);
  expect(await onWorker(lab, 'cat /root/from-hook')).toBe('the first token');
  const holders = `grep -rlE 'p%40ss|the first token' /etc /usr/local | xargs stat -c %a | sort -u`;
  expect(await onWorker(lab, holders)).toBe('600\n700');
  expect(await onWorker(lab, 'systemctl show containerd agent')).not.toMatch(/p%40ss|first token/);
  await expectInSync(lab, SECRETS);
  expect(await problems(lab)).toEqual([]);
});

step('a change of a value alone takes effect, and restarts only what reads it', async (lab) => {
  const pid = await onWorker(lab, PID);
  setValues({ token: HOSTILE_TEXT });
  await apply(lab);
  expect(await onWorker(lab, 'cat /root/from-hook /root/from-unit')).toBe(HOSTILE_TEXT.repeat(2));
  expect(await onWorker(lab, PID)).toBe(pid);

  setValues({ proxy: 'second-password' });
  await apply(lab);
  expect(await proxyOfContainerd(lab)).toContain('second-password');
  expect(logs(lab).join()).not.toMatch(/p%40ss|second-password|the first token/);
});

step('a step that was undone restarts containerd again when it is retried', async (lab) => {
  const moved = { ...COMPANY, proxy: { url: 'http://127.0.0.1:3129' } };
  describe({ ...moved, afterKubeadm: ['[[ $(hostname) != w-1 || -e /root/mended ]]'] });
  await failing(lab, APPLY);
  await onWorker(lab, `[[ ! -e ${UNDO_SCRIPT} ]] || sh ${UNDO_SCRIPT}; touch /root/mended`);
  expect(await proxyOfContainerd(lab)).toContain('second-password');
  await apply(lab);
  expect(await proxyOfContainerd(lab)).toBe(moved.proxy.url);
});

step('removing the options takes their effects away', async (lab) => {
  describe({});
  await apply(lab);
  expect(await proxyOfContainerd(lab)).toBe('');
  expect(await isTrusted(lab)).toBe(false);
  expect(await onWorker(lab, 'grep -rl 127.0.0.1:312 /etc /usr/local || true')).toBe('');
  await expectInSync(lab, SECRETS);
});
