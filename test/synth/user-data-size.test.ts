// Users fill their cloud's limit, so user data that fitted with the first release must still fit.
// Pay for what a script gains by shortening it elsewhere, and never raise these sizes.
import * as path from 'node:path';
import { App } from 'cdk8s';
import { load } from 'js-yaml';
import { AwsCloud, ClusterProps, Flannel } from '../../src';
import { CLOUD_INIT } from '../../src/synth/host/cloud-init';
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

/** The bytes of the smallest form, before secrets are filled in. */
function compressedSize(userData: string): number {
  const files = (load(userData) as any).write_files.map((file: any) => ({
    path: file.path,
    mode: file.permissions,
    owner: file.owner,
    text: file.content,
  }));
  return CLOUD_INIT.fitted(files, 0).length;
}

describe.each(CASES)('with %s', (_, props, released) => {
  test.each(Object.entries(released))('%s takes at most %i bytes', (host, size) => {
    const { files } = outputOf(clusterWith({ controlPlane: machines('cp', 3, 11), ...props() }));
    expect(compressedSize(files[`cloud-init/${host}.yaml`])).toBeLessThanOrEqual(size);
  });
});

test("no user data of the first release's app has grown, plain or compressed", () => {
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
        current[file].length > text.length || compressedSize(current[file]) > compressedSize(text),
    );
    expect(released).not.toEqual([]);
    expect(grown.map(([file]) => file)).toEqual([]);
  } finally {
    project.remove();
  }
}, 60_000);
