// The script of docs/guides/air-gap.md, from stand-ins for upstream's servers to a mirror, all on loopback.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { installDebian, unpackedDebian } from '../../projenrc/programs/install';
import { Network, scratchFolder, succeeded } from '../../projenrc/programs/isolated';
import { Cluster, Flannel, HetznerCloud } from '../../src';
import { helmProgram, packCharts } from '../support/argocd';
import { codeBlocks } from '../support/docs';
import { LAB_VERSION } from '../support/lab/host';
import { labPackages, standInImage } from '../support/lab/machine';
import { until } from '../support/lab/until';
import { Workspace } from '../support/workspace';

jest.setTimeout(600_000);

const [WEB, REGISTRY] = ['http://127.0.0.1:8880', '127.0.0.1:5000'];
const [SCRIPT] = codeBlocks('docs/guides/air-gap.md', 'sh');
const workspace = new Workspace(scratchFolder(), 'prod');
const write = (file: string, text: string) =>
  fs.writeFileSync(path.join(workspace.root, file), text);
let network: Network;

function bash(script: string): string {
  const env = {
    PATH: `${path.dirname(helmProgram())}:/usr/bin`,
    HOME: workspace.root,
  };
  const options = { cwd: workspace.root, env };
  return succeeded(network.run('bash', ['--norc', '-euc', script], options));
}

afterAll(async () => {
  await network?.close();
  fs.rmSync(workspace.root, { recursive: true, force: true });
});

test('the mirror gets every image, chart and package, and Helm', async () => {
  installDebian(['jq', 'skopeo', 'curl']);
  workspace.synth(
    (app) =>
      new Cluster(app, 'prod', {
        kubernetesVersion: '1.36.7',
        kubeVip: { address: '10.0.0.10' },
        controlPlane: [{ name: 'cp-1', address: '10.0.0.11', taints: [] }],
        imageMirror: `${REGISTRY}/mirror`,
        hosts: { aptRepository: `${WEB}/deb` },
        cloud: new HetznerCloud(),
        cni: new Flannel(),
        helm: { baseUrl: WEB },
        argoCd: { repoUrl: `${WEB}/git`, chartRepository: WEB, chartVersion: '1.0.0' },
      }),
  );
  const { images = [], helm } = workspace.record;
  const registries = [...new Set(images.map(({ source }) => source.split('/')[0]))];
  expect(registries.sort()).toEqual(['docker.io', 'ghcr.io', 'registry.k8s.io']);

  const redirect = (from: string, to: string) =>
    `[[registry]]\nprefix = "${from}"\nlocation = "${to}"\ninsecure = true\n`;
  const redirects = registries.map((host) => redirect(host, `${REGISTRY}/${host}`));
  fs.mkdirSync(`${workspace.root}/.config/containers`, { recursive: true });
  write(
    '.config/containers/registries.conf',
    [redirect(REGISTRY, REGISTRY), ...redirects].join(''),
  );
  write('registry.yaml', `{version: "0.1", storage: {inmemory: {}}, http: {addr: "${REGISTRY}"}}`);
  network = await Network.create();
  const registry = `${unpackedDebian(['docker-registry'])}/usr/bin/docker-registry`;
  network.start('sh', ['-c', `exec ${registry} serve registry.yaml >registry.log 2>&1`], {
    cwd: workspace.root,
  });
  packCharts(`${workspace.root}/web`, WEB);
  const serve = ['httpd', '-f', '-p', new URL(WEB).host, '-h', `${workspace.root}/web`];
  network.start(`${labPackages()}/bin/busybox`, serve);
  await until('both servers listen', () => bash(`curl -f ${REGISTRY}/v2/ ${WEB}/index.yaml`));
  const { archive } = standInImage('pause', LAB_VERSION);
  bash(`mv dist upstream
    mkdir -p web/deb/amd64
    touch web/deb/{InRelease,Release.key,amd64/kubelet.deb} web/helm-v${helm?.version}-linux-{amd,arm}64.tar.gz
    echo 'Filename: amd64/kubelet.deb' >web/deb/Packages
    for source in ${images.map(({ source }) => source).join(' ')}; do
      skopeo copy docker-archive:${archive} docker://${REGISTRY}/$source
    done`);

  bash(SCRIPT);

  bash(images.map(({ target }) => `skopeo inspect --raw docker://${target}`).join('\n'));
  expect(bash('cd mirror; find . -type f | LC_ALL=C sort').trim().split('\n')).toEqual([
    './charts/argo-cd-1.0.0.tgz',
    './charts/index.yaml',
    `./helm/helm-v${helm?.version}-linux-amd64.tar.gz`,
    `./helm/helm-v${helm?.version}-linux-arm64.tar.gz`,
    './kubernetes/v1.36/InRelease',
    './kubernetes/v1.36/Packages',
    './kubernetes/v1.36/Release.key',
    './kubernetes/v1.36/amd64/kubelet.deb',
  ]);
});
