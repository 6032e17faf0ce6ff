// The renewal script with the real kubeadm, openssl and API server. The lab runs it on a cluster.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { installDebian, kubectl, NEWEST_TESTED_VERSION } from '../../../projenrc/programs/install';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { Cluster, ClusterProps } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { RENEWAL } from '../../../src/model/renewal';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { shorten } from '../../lab/operations';
import { ApiServer } from '../../support/api-server';
import { programOf } from '../../support/oracles';
import { PrivateRoot } from '../../support/private-root';
import { clusterWith, machines, outputOf } from '../../support/synth';
import { Workspace } from '../../support/workspace';
import { remove } from './sample';

jest.setTimeout(300_000);

const MANIFEST = `${DEFAULT_PATH.staticPods}/kube-apiserver.yaml`;
const PROGRAMS = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kube-vip',
];

beforeAll(() => installDebian(['openssl', 'procps']));

/** Gives the enclosing `describe` a control plane with the certificates and kubeconfigs of a real init. */
function controlPlane(pki: string, props: Partial<ClusterProps>) {
  const root = new PrivateRoot();
  const workspace = new Workspace(scratchFolder(), 'prod');
  beforeAll(async () => {
    const own = { kubernetesVersion: NEWEST_TESTED_VERSION, controlPlane: machines('cp', 1, 11) };
    workspace.synth((app) => new Cluster(app, 'prod', { ...own, ...props }));
    await workspace.render();
    root.copyTree(workspace.tree('cp-1'));
    const kubeadm = fs.readFileSync(programOf(NEWEST_TESTED_VERSION, 'kubeadm'));
    root.write('/usr/local/bin/kubeadm', kubeadm, 0o755);
    root.write(MANIFEST, '');
    await root.sh(`kubeadm-phase certs all; kubeadm-phase kubeconfig all
      mkdir /saved; for path in ${DEFAULT_PATH.kubernetes} ${pki}; do cp -a --parents $path /saved; done`);
  });
  afterAll(() => {
    root.remove();
    remove(workspace);
  });
  const sums = `find ${pki} ${DEFAULT_PATH.kubernetes} -name '*.crt' -o -name '*.conf' | sort -u | xargs sha256sum`;

  /** Runs the script after `setUp`, beside sleeping processes that have the pods' names. */
  async function renew(setUp: string) {
    const output = await root.sh(`cd /tmp
      cp -a /saved/etc /
      rm -f ${pki}/${RENEWAL.unfinished} /usr/local/bin/openssl
      { ${setUp}; } >&2
      for name in ${PROGRAMS.join(' ')}; do cp /bin/sleep $name; ./$name 600 &>/dev/null & done
      ${sums} >before
      ${RENEWAL.script} >&2 && echo status 0 || echo status $?
      ${sums} | { grep -vFf before || true; } | sed 's|.*/|renewed |'
      for name in ${PROGRAMS.join(' ')}; do pgrep -f "^./$name " >/dev/null || echo restarted $name; done`);
    const all = (word: string) =>
      [...output.matchAll(new RegExp(`^${word} (.*)`, 'gm'))].map(([, rest]) => rest).sort();
    return { status: Number(all('status')), renewed: all('renewed'), restarted: all('restarted') };
  }
  const endingIn = (days: number, stem = 'apiserver') =>
    shorten(`${pki}/${stem}`, `${pki}/ca.crt`, `${pki}/ca.key`, days);
  return { root, renew, endingIn };
}

const NOTHING = { status: 0, renewed: [], restarted: [] };
const WITHOUT_ETCD = [
  ...['admin.conf', 'apiserver-kubelet-client.crt', 'apiserver.crt', 'controller-manager.conf'],
  ...['front-proxy-client.crt', 'scheduler.conf', 'super-admin.conf'],
];

describe('with stacked etcd and kube-vip', () => {
  const pki = DEFAULT_PATH.pki;
  const { root, renew, endingIn } = controlPlane(pki, { kubeVip: { address: '10.0.0.10' } });
  const ofEtcd = ['apiserver-etcd-client.crt', 'healthcheck-client.crt', 'peer.crt', 'server.crt'];
  const everything = {
    status: 0,
    renewed: [...WITHOUT_ETCD, ...ofEtcd].sort(),
    restarted: PROGRAMS,
  };

  test.each(['apiserver', 'apiserver-kubelet-client'])(
    'an expired %s certificate renews all, with no API',
    async (stem) => {
      expect(await renew(endingIn(0, stem))).toEqual(everything);
      await root.sh(`[[ ! -e ${pki}/${RENEWAL.unfinished} ]]`);
    },
  );

  test('a run that ended after renewing is finished by the next', async () => {
    const failingSync = 'ln -s /bin/false /tmp/sync';
    const interrupted = `${endingIn(0)}; ${failingSync}; ! PATH=/tmp:$PATH ${RENEWAL.script}
      openssl x509 -in ${pki}/apiserver.crt -noout -checkend 86400`;
    expect(await renew(interrupted)).toEqual(everything);
  });

  test.each([
    ['nothing is due', 'true'],
    ['it is due and gets no turn', endingIn(100)],
    ['the host is in no cluster', `${endingIn(0)}; rm ${MANIFEST}`],
    ["the host lacks the CA's key", `${endingIn(0)}; rm ${pki}/ca.key`],
    ['apply has the lock', `${endingIn(0)}; exec 7>>${HOST_PATH.lock}; flock 7`],
    ['an upgrade is still going on', `${endingIn(0)}; exec 7>>${HOST_PATH.busy}; flock 7`],
  ])('nothing happens when %s', async (_, setUp) => {
    expect(await renew(setUp)).toEqual(NOTHING);
  });

  test('a broken openssl fails the run, and is not taken for an expired certificate', async () => {
    const broken = 'ln -s /bin/false /usr/local/bin/openssl';
    expect(await renew(broken)).toEqual({ ...NOTHING, status: 1 });
  });
});

describe('with external etcd, a moved folder and a short validity', () => {
  const pki = '/etc/own-pki';
  const { root, renew, endingIn } = controlPlane(pki, {
    etcd: { members: machines('etcd', 3, 21) },
    clusterConfig: { certificatesDir: pki, certificateValidityPeriod: '48h' },
  });

  test('new certificates are not due', async () => {
    expect(await renew(`: >${HOST_PATH.lock}`)).toEqual(NOTHING);
    await root.sh(`[[ ! -s ${HOST_PATH.lock} ]]`);
  });

  test("it renews only kubeadm's own, for that validity", async () => {
    const restarted = PROGRAMS.slice(1);
    expect(await renew(endingIn(0))).toEqual({ status: 0, renewed: WITHOUT_ETCD, restarted });
    const lasts = (hours: number) =>
      root.run(`openssl x509 -in ${pki}/apiserver.crt -noout -checkend ${hours * 3600}`);
    expect([(await lasts(47)).status, (await lasts(49)).status]).toEqual([0, 1]);
  });
});

test('the API server gives the turn to one host, again to that host, and frees it when the host is gone', async () => {
  const { hostText } = outputOf(clusterWith({ controlPlane: machines('cp', 2, 11) }));
  const take = (host: string) => /k apply .*?"(?=\))/s.exec(hostText(host, RENEWAL.script))![0];
  const api = await ApiServer.start(NEWEST_TESTED_VERSION, ['--event-ttl=20s']);
  const turnOf = (host: string) =>
    api.network.run('bash', ['-c', `k() { ${kubectl()} "$@"; }; ${take(host)}`], {
      env: { KUBECONFIG: api.kubeconfig, HOME: path.dirname(api.kubeconfig) },
    });
  try {
    expect(turnOf('cp-1')).toMatchObject({ status: 0, stdout: `event/${RENEWAL.owner}\n` });
    expect(turnOf('cp-2').stderr).toContain('conflict with "cp-1"');
    expect(turnOf('cp-1').status).toBe(0);
    const expiry = ['wait', `event/${RENEWAL.owner}`, '--for=delete', '--timeout=120s'];
    expect(api.kubectl(expiry).status).toBe(0);
    expect(turnOf('cp-2').status).toBe(0);
  } finally {
    await api.stop();
  }
});
