import * as fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { load } from 'js-yaml';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { AwsCloud, Cluster, Flannel } from '../../../src';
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

    const userData: any = load(`${gunzipSync(Buffer.from(message.split('\n\n')[1], 'base64'))}`);
    const files = userData.write_files.map((file: any) => [file.path.slice(1), file.content]);
    expect(Object.fromEntries(files)).toEqual(treeOf(workspace.tree('cp-1')));
  } finally {
    fs.rmSync(workspace.root, { recursive: true });
  }
}, 60_000);
