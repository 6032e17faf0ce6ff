// Users fill their cloud's limit, so user data that fitted with the first release must still fit.
// Pay for what a script gains by shortening it elsewhere, and never raise these sizes.
import { createHash } from 'node:crypto';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { load } from 'js-yaml';
import { AwsCloud, ClusterProps, Flannel } from '../../src';
import { CLOUD_INIT, compressedMessage } from '../../src/synth/host/cloud-init';
import { neededToBoot } from '../../src/synth/host/user-data-size';
import { describeClusters } from '../fixtures/format-1/app';
import { FIXTURES, Project } from '../support/project';
import { clusterWith, machines, outputOf } from '../support/synth';
import { treeOf } from '../support/tree';

const EXTERNAL = { members: machines('etcd', 3, 21), snapshots: {} };

/** The props, and what each host's compressed user data measured with the first release. */
const CASES: [string, () => Partial<ClusterProps>, Record<string, number>][] = [
  [
    'AWS',
    () => ({ cloud: new AwsCloud(), cni: new Flannel() }),
    { 'cp-1': 9991, 'cp-2': 6388, 'worker-1': 3653 },
  ],
  [
    'AWS on 1.36, with containerd 2',
    () => ({ kubernetesVersion: '1.36.7', cloud: new AwsCloud(), cni: new Flannel() }),
    { 'cp-1': 9991, 'cp-2': 6388, 'worker-1': 3653 },
  ],
  [
    'dual-stack and external etcd on 1.36',
    () => ({
      kubernetesVersion: '1.36.7',
      serviceCidrs: ['10.96.0.0/12', 'fd00:10:96::/112'],
      etcd: EXTERNAL,
    }),
    { 'cp-1': 6109, 'cp-2': 4735, 'worker-1': 3669 },
  ],
  [
    'stacked etcd',
    () => ({ etcd: { snapshots: {} } }),
    { 'cp-1': 8054, 'cp-2': 6595, 'worker-1': 3628 },
  ],
  [
    'external etcd',
    () => ({ etcd: EXTERNAL }),
    { 'cp-1': 6040, 'cp-2': 4666, 'worker-1': 3628, 'etcd-1': 6798 },
  ],
  [
    'kube-vip on 1.28',
    () => ({
      kubernetesVersion: '1.28.15',
      kubeVip: { address: '10.0.0.10' },
      controlPlaneEndpoint: undefined,
    }),
    { 'cp-1': 8297, 'cp-2': 7012, 'worker-1': 3608 },
  ],
  [
    'a prepared image',
    () => ({
      etcd: EXTERNAL,
      hosts: { installPackages: false, configureKernel: false, configureContainerd: false },
    }),
    { 'cp-1': 4581, 'cp-2': 3158, 'worker-1': 2117, 'etcd-1': 5391 },
  ],
];

/** The smallest limit of any cloud, and so the one at which better compression gains least. */
const AWS_LIMIT = 16384;

const NOISE = Array.from(
  { length: 256 },
  (_, n) => `${createHash('sha384').update(`${n}`).digest('base64')}\n`,
);

function filesOf(userData: string) {
  return (load(userData) as any).write_files.map((file: any) => ({
    path: file.path,
    mode: file.permissions,
    owner: file.owner,
    text: file.content,
  }));
}

/**
 * The size today, with a user's file that would have filled the limit in the first release's
 * smallest form, the compressed message. That file is like keys, which compress worst.
 */
function sizeWhenFull(userData: string, released: number): number {
  const files = filesOf(userData);
  const room = AWS_LIMIT - released + compressedMessage(files).length;
  const filled = (count: number) => [
    ...files,
    { path: '/etc/keys', mode: '0600', text: NOISE.slice(0, count).join('') },
  ];
  let lines = 0;
  for (let stride = 128; stride >= 1; stride /= 2) {
    lines += compressedMessage(filled(lines + stride)).length <= room ? stride : 0;
  }
  return CLOUD_INIT.fitted(neededToBoot(filled(lines + 1)), AWS_LIMIT).length;
}

describe.each(CASES)('with %s', (_, props, released) => {
  test.each(Object.entries(released))(
    '%s, which took %i bytes, has as much room',
    (host, size) => {
      const { files } = outputOf(clusterWith({ controlPlane: machines('cp', 3, 11), ...props() }));
      expect(sizeWhenFull(files[`cloud-init/${host}.yaml`], size)).toBeLessThanOrEqual(AWS_LIMIT);
    },
    30_000,
  );
});

test('a pool on AWS, which took 3620 bytes, has as much room', () => {
  const cluster = clusterWith({ cloud: new AwsCloud(), cni: new Flannel() });
  cluster.addNodePool('general');
  const userData = outputOf(cluster).files['cloud-init/general.yaml'];
  expect(sizeWhenFull(userData, 3620)).toBeLessThanOrEqual(AWS_LIMIT);
}, 30_000);

test("every host of the first release's app has as much room", () => {
  const project = new Project();
  try {
    const app = new App({ outdir: project.path('dist') });
    describeClusters(app);
    app.synth();
    const current = treeOf(app.outdir);
    const released = Object.entries(treeOf(path.join(FIXTURES, 'dist'))).filter(([file]) =>
      file.includes('/cloud-init/'),
    );
    const grown = released.filter(
      ([file, text]) =>
        sizeWhenFull(current[file], compressedMessage(filesOf(text)).length) > AWS_LIMIT,
    );
    expect(released).not.toEqual([]);
    expect(grown.map(([file]) => file)).toEqual([]);
  } finally {
    project.remove();
  }
}, 60_000);
