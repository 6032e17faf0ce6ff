import * as fs from 'node:fs';
import * as path from 'node:path';
import { findClusters } from '../../../src/model/load/cluster-folder';
import { filesOnDisk } from '../../../src/model/load/file-set';
import { cli, Project } from '../../support/project';

test('every example renders whole, with no secret in dist, in the output or on the wrong host', async () => {
  const project = new Project();
  try {
    fs.cpSync(path.join(__dirname, '../../../dist'), project.path('dist'), { recursive: true });
    const records = findClusters(filesOnDisk(project.path('dist'))).map(({ record }) => record);
    for (const { name, values } of records) {
      const typed = Object.keys(values).map((value) => [value, 'typed-by-the-user']);
      const own = { cluster: name, values: Object.fromEntries(typed) };
      project.useSecrets((secrets) => Object.assign(secrets, own), `keys/${name}.yaml`);
    }
    const where = ['--secrets', project.path('keys'), '--out', project.path('out')];
    const { code, output } = await cli(['render', project.path('dist'), ...where]);
    expect({ code, output }).toEqual({ code: 0, output: expect.stringMatching(/^Rendered/) });

    const { bootstrapToken, certificateKey, ca } = project.yaml(`keys/${records[0].name}.yaml`);
    const powerful = [
      certificateKey,
      ...[ca.cluster, ca.etcd].map(({ key }) => key.split('\n')[8]),
    ];
    const all = [...powerful, bootstrapToken, 'typed-by-the-user'];
    const foundIn = (folder: string, texts: string[]) => {
      const content = JSON.stringify(project.tree(folder)) + output;
      return texts.filter((text) => content.includes(text));
    };
    expect(foundIn('dist', all)).toEqual([]);
    expect(foundIn('out', [...all, '<secret:'])).toEqual(all);
    const others = records.flatMap(({ name, hosts }) =>
      Object.keys(hosts)
        .filter((host) => hosts[host].role !== 'control-plane')
        .map((host) => `out/${name}/hosts/${host}`),
    );
    expect(others).not.toHaveLength(0);
    expect(others.flatMap((folder) => foundIn(folder, powerful))).toEqual([]);
  } finally {
    project.remove();
  }
}, 60_000);
