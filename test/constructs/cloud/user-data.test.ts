import * as fs from 'node:fs';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { AwsCloud, Cluster, Flannel } from '../../../src';
import { CLOUD_INIT } from '../../../src/synth/host/cloud-init';
import { filesUnder } from '../../support/private-root';
import { treeOf } from '../../support/tree';
import { Workspace } from '../../support/workspace';

test('a first control plane fits the 16 KiB of AWS, with its secrets', async () => {
  const workspace = new Workspace(scratchFolder(), 'prod');
  try {
    workspace.synth(
      (app) =>
        new Cluster(app, 'prod', {
          kubernetesVersion: '1.34.3',
          controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }],
          cloud: new AwsCloud(),
          cni: new Flannel(),
        }),
    );
    await workspace.render();
    const message = treeOf(workspace.rendered)['cloud-init/cp-1.yaml'];
    expect(message.length).toBeLessThanOrEqual(16384);

    const tree = Object.entries(treeOf(workspace.tree('cp-1')));
    const modes = filesUnder(workspace.tree('cp-1'));
    const files = tree.map(([name, text]) => ({
      path: `/${name}`,
      mode: `0${modes.get(`/${name}`)!.mode.toString(8)}`,
      text,
    }));
    expect(message).toBe(
      CLOUD_INIT.fitted(
        files.sort((a, b) => (a.path < b.path ? -1 : 1)),
        16384,
      ),
    );
  } finally {
    fs.rmSync(workspace.root, { recursive: true });
  }
}, 60_000);

test('a control plane that fits only without the renewal script is rendered with a warning', async () => {
  const workspace = new Workspace(scratchFolder(), 'prod');
  const synth = (userDataLimit?: number) =>
    workspace.synth(
      (app) =>
        new Cluster(app, 'prod', {
          kubernetesVersion: '1.34.3',
          controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }],
          initialized: true,
          hosts: { userDataLimit },
        }),
    );
  try {
    synth();
    await workspace.render();
    const files = [...filesUnder(workspace.tree('cp-1'))].map(([path, { content, mode }]) => ({
      path,
      mode: `0${mode.toString(8)}`,
      text: `${content}`,
    }));
    const limit = CLOUD_INIT.fitted(files, 0).length - 50;
    expect(workspace.output).not.toContain('leaves out');

    synth(limit);
    await workspace.render();
    expect(treeOf(workspace.rendered)['cloud-init/cp-1.yaml'].length).toBeLessThanOrEqual(limit);
    expect(workspace.output).toContain('leaves out /usr/local/sbin/renew-certificates');
  } finally {
    fs.rmSync(workspace.root, { recursive: true });
  }
}, 60_000);
