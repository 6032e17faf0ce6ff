import * as fs from 'node:fs';
import * as path from 'node:path';
import { load } from 'js-yaml';
import { DUMP_COMMAND } from '../../src/operations/import/input';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { synthesized } from '../operations/import/apps';
import {
  Deployment,
  isReady,
  Lab,
  LAB_VERSION,
  labSettings,
  labSuite,
  prepareForPlainKubeadm,
  runBootstrap,
  startWeb,
  until,
  untilWebAnswers,
  withLabSettings,
} from '../support/lab';
import { apply, APPLY, expectInSync, failing, problems, SECRETS } from './commands';
import { everyProcess } from './operations';

const CONTROL_PLANE = { name: 'cp-1', address: '10.77.0.11', role: 'control-plane' } as const;
const WORKER = { name: 'worker-1', address: '10.77.0.31', role: 'worker' } as const;
const TOKEN = 'plain0.0123456789abcdef';

const PLAIN_KUBEADM = `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens: [{ token: ${TOKEN} }]
localAPIEndpoint: { advertiseAddress: ${CONTROL_PLANE.address} }
skipPhases: [addon/coredns]
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v${LAB_VERSION}
networking: { podSubnet: 10.244.0.0/16, dnsDomain: plain.example }
apiServer:
  certSANs: [api.plain.example]
  extraArgs:
    - { name: event-ttl, value: 2h }
    - { name: runtime-config, value: api/alpha=false }
    - { name: runtime-config, value: api/beta=false }
  extraVolumes: [{ name: notes, hostPath: /srv/notes, mountPath: /notes, pathType: DirectoryOrCreate }]
controllerManager:
  extraArgs: [{ name: terminated-pod-gc-threshold, value: "100" }]
scheduler:
  extraEnvs: [{ name: GOGC, value: "90" }]
etcd:
  local:
    extraArgs: [{ name: snapshot-count, value: "5000" }]
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
maxPods: 50
failSwapOn: false
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
conntrack: { maxPerCore: 0 }
`;

let deployment: Deployment;
let printed: string;

async function kubeProxyPods(lab: Lab): Promise<any[]> {
  return (await lab.get('pods', '-n', 'kube-system', '-l', 'k8s-app=kube-proxy')).items;
}

const step = labSuite('import', async (lab) => {
  const [controlPlane, worker] = await lab.addHosts([CONTROL_PLANE, WORKER]);
  await Promise.all(lab.hosts.map(prepareForPlainKubeadm));
  await controlPlane.write('/root/plain.yaml', withLabSettings(PLAIN_KUBEADM));
  await controlPlane.sh('kubeadm init --config /root/plain.yaml');
  await lab.fetchKubeconfig('cp-1');
  // What an operator does to kube-proxy over the years.
  await lab.operator.sh(`kubectl -n kube-system set env ds/kube-proxy GOGC=90
    kubectl -n kube-system set resources ds/kube-proxy --requests cpu=10m
    kubectl -n kube-system rollout restart ds/kube-proxy`);
  const ignored = labSettings(LAB_VERSION).ignorePreflightErrors;
  await worker.sh(
    `kubeadm join ${CONTROL_PLANE.address}:6443 --token ${TOKEN} --discovery-token-unsafe-skip-ca-verification --ignore-preflight-errors=${ignored}`,
  );
  await lab.operator.sh('kubectl -n kube-system rollout status ds/kube-proxy');

  const { status, stdout, output } = await lab.operator.run(`set -e
    ${DUMP_COMMAND} >dump.yaml
    kubectl get nodes -o yaml >nodes.yaml
    cdk8s-kubeadm import dump.yaml nodes.yaml --name lab`);
  expect({ status, output }).toMatchObject({ status: 0 });
  printed = output;

  deployment = new Deployment(lab);
  for (const [file, text] of Object.entries(synthesized(stdout).files)) {
    const target = path.join(deployment.root, 'dist', file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text);
  }
  const [crt, key] = ['crt', 'key'].map((part) => path.join(deployment.root, `ca.${part}`));
  fs.writeFileSync(crt, await controlPlane.sh(`cat ${DEFAULT_PATH.pki}/ca.crt`));
  fs.writeFileSync(key, await controlPlane.sh(`cat ${DEFAULT_PATH.pki}/ca.key`));
  const withCa = ['--ca-cert', crt, '--ca-key', key];
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile, ...withCa);
  await deployment.render();
});

step('the app says that the cluster runs, and the rules find nothing', async () => {
  expect(deployment.record.initialized).toBe(true);
  expect(Object.keys(deployment.record.hosts)).toEqual(['cp-1', 'worker-1']);
  expect(printed).not.toMatch(/^(error|warning):(?!.*unsupported-version)/m);
  expect(printed).not.toContain(TOKEN);
});

step('apply takes the cluster over, and restarts nothing', async (lab) => {
  const before = await everyProcess(lab);
  expect(await failing(lab, APPLY)).toContain('To take them over, add --adopt');
  await apply(lab, '--adopt');
  expect(await problems(lab, SECRETS)).toEqual(['secrets null']);
  await lab.operator.sh('cdk8s-kubeadm secrets dist/lab --out lab.secrets.yaml --fetch-keys');

  await expectInSync(lab, SECRETS);
  expect(await everyProcess(lab)).toEqual(before);
});

step('kubeadm generates the same static pods and kubelet config from the app', async (lab) => {
  const host = lab.host('cp-1');
  const generated = `${DEFAULT_PATH.staticPods}/*.yaml /var/lib/kubelet/config.yaml`;
  const running = await host.sh(`cat ${generated}`);
  await host.updateTree(deployment.tree('cp-1'));
  await runBootstrap(host);
  expect(await host.sh(`cat ${generated}`)).toBe(running);

  // A dry run writes elsewhere, so these files cannot be the old ones.
  // kubeadm-phase passes no variable on, so a wrapper sets the folder.
  await host.write(
    '/root/bin/kubeadm',
    '#!/bin/sh\nKUBEADM_INIT_DRYRUN_DIR=/tmp/dry exec /usr/bin/kubeadm "$@"\n',
    '0755',
  );
  const fromApp = await host.sh(`PATH=/root/bin:$PATH; mkdir /tmp/dry
    for phase in 'etcd local' 'control-plane all' kubelet-start; do
      kubeadm-phase $phase --dry-run >&2
    done
    cat $(find /tmp/dry -name etcd.yaml) \\
      $(find /tmp/dry -name 'kube-*.yaml' | sort) \\
      $(find /tmp/dry -name config.yaml)`);
  expect(running).toContain('--event-ttl=2h');
  expect(fromApp).toBe(running);
});

step("applying the manifests leaves kube-proxy's generation and pods as they are", async (lab) => {
  const state = async () => {
    const { metadata, spec } = await lab.get('ds/kube-proxy', '-n', 'kube-system');
    const pods = (await kubeProxyPods(lab)).map((pod) => pod.metadata.uid);
    return { generation: metadata.generation, spec, pods };
  };
  const before = await state();
  await deployment.sync();

  expect(await state()).toEqual(before);
  const applied = await lab.get('ds/kube-proxy', '-n', 'kube-system', '--show-managed-fields');
  const managers = applied.metadata.managedFields.map(({ manager }: any) => manager);
  expect(managers).toContain('argocd-controller');
});

step(
  "the stored configuration changes only in that kube-proxy is no longer kubeadm's",
  async (lab) => {
    const stored = async () => {
      const { data } = await lab.get('cm/kubeadm-config', '-n', 'kube-system');
      return load(data.ClusterConfiguration) as object;
    };
    const before = await stored();
    await lab.host('cp-1').sh('kubeadm-phase upload-config kubeadm');

    expect(await stored()).toEqual({ ...before, proxy: { disabled: true } });
  },
);

step("a new machine joins with the app's files, and its kube-proxy serves", async (lab) => {
  await lab.killHost(WORKER.name);
  await lab.kubectl(['delete', 'node', WORKER.name]);
  await lab.host('cp-1').sh('kubeadm-phase bootstrap-token --skip-token-print');
  const [worker] = await lab.addHosts([WORKER]);
  await prepareForPlainKubeadm(worker);
  const old = (await kubeProxyPods(lab)).find(({ spec }) => spec.nodeName === WORKER.name);
  await lab.kubectl([
    '-n',
    'kube-system',
    'delete',
    'pod',
    '--force',
    '--ignore-not-found',
    old?.metadata.name ?? 'gone',
  ]);
  await deployment.bootstrap([worker]);
  await startWeb(lab);

  await until(
    'kube-proxy runs on both nodes',
    async () => (await kubeProxyPods(lab)).filter(isReady).length === 2,
  );
  await untilWebAnswers(worker);
});
