// What users wrote and stored with the first release keeps working: mend the code, never the fixtures.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { Calico, ClusterProps } from '../src';
import { describeClusters } from './fixtures/format-1/app';
import { cli, FIXTURES, Project } from './support/project';
import { treeOf } from './support/tree';

const RELEASED = path.join(FIXTURES, 'dist');

jest.setTimeout(60_000);

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

function synthesize(folder: string, change?: Partial<ClusterProps>): string {
  const app = new App({ outdir: project.path(folder) });
  describeClusters(app, change);
  app.synth();
  return app.outdir;
}

async function planOf(before: string, after: string, cluster = '') {
  const folders = [before, after].map((tree) => path.join(tree, cluster));
  const { code, output } = await cli(['plan', ...folders, '--format', 'json']);
  expect(code).toBe(0);
  return JSON.parse(output);
}

test("its app gives every program the same settings: only the library's own machinery differs", () => {
  const [released, current] = [RELEASED, synthesize('dist')].map((dist) => treeOf(dist));
  const nameOf = (file: string) =>
    file.includes('/cloud-init/') ? 'user data' : path.basename(file);
  const namesOf = (files: string[]) => [...new Set(files.map(nameOf))].sort();
  const differing = Object.keys(released).filter((file) => current[file] !== released[file]);

  expect(Object.keys(current)).toEqual(expect.arrayContaining(Object.keys(released)));
  expect(namesOf(Object.keys(current).filter((file) => !(file in released)))).toEqual([
    '.argocd-source.yaml',
    'renew-certificates',
    'renew-certificates.service',
    'renew-certificates.timer',
  ]);
  expect(namesOf(differing)).toEqual([
    'README.md',
    'application.yaml',
    'bootstrap-node.sh',
    'cluster.json',
    'etcd-care',
    'etcd-snapshot.service',
    'etcd-snapshot.timer',
    'firewall.nft',
    'install-kubernetes.sh',
    'kubeadm-phase',
    'user data',
  ]);
  for (const file of differing.filter((each) => each.endsWith('cluster.json'))) {
    expect(JSON.parse(current[file])).toMatchObject(JSON.parse(released[file]));
  }
  for (const file of differing.filter((each) => each.endsWith('application.yaml'))) {
    expect(current[file].replace('    namespace: default\n', '')).toBe(released[file]);
  }
});

test('its tree passes check, with no warning but that its minors are out of support', async () => {
  const waiver = ['--waive', 'unsupported-version=the fixtures never change'];
  expect(await cli(['check', RELEASED])).toMatchObject({ code: 0 });
  expect(await cli(['check', RELEASED, '--strict', ...waiver])).toMatchObject({ code: 0 });
});

test('its tree renders the bytes that it always did', async () => {
  const secrets = fs.readFileSync(path.join(FIXTURES, 'secrets.yaml'), 'utf8');
  const documents = ['prod', 'edge', 'alone'].map((name) =>
    secrets.replace('cluster: prod', `cluster: ${name}`),
  );
  const args = ['render', RELEASED, '--secrets', '-', '--out', project.path('rendered')];
  expect(await cli(args, documents.join('---\n'))).toMatchObject({ code: 0 });
  const rendered = JSON.stringify(treeOf(project.path('rendered')));
  expect(createHash('sha256').update(rendered).digest('hex')).toBe(
    '11b84ebfd6a3e454bea842713f73f8416843d77e93a489ee5ed1e53375e1a755',
  );
});

test('moving to this release installs no package, drains nothing, and restarts only timers', async () => {
  const { steps, notUnderstood } = await planOf(RELEASED, synthesize('dist'));
  const distinct = (field: string) =>
    [...new Set(steps.flatMap((step: any) => step[field]))].sort();

  expect(notUnderstood).toEqual([]);
  expect(distinct('action')).toEqual([
    'Apply the host settings',
    'Apply the host settings, one machine at a time',
    'Fill the secrets into the new files',
    'Load the new firewall rules',
    'Update the files',
  ]);
  expect(distinct('restarts')).toEqual(['etcd-snapshot.timer', 'renew-certificates.timer']);
  expect(distinct('commands').join('\n')).not.toMatch(
    /drain|cordon|crictl|systemctl (try-)?restart (?!cluster-firewall)/,
  );
});

/** The released files, with a record of their effects in place of inferred ones. */
function releasedWithEffects(): string {
  const tree = project.path('recorded');
  fs.cpSync(RELEASED, tree, { recursive: true });
  fs.cpSync(path.join(FIXTURES, 'recorded'), tree, { recursive: true });
  return tree;
}

describe.each<[string, () => Partial<ClusterProps>, string]>([
  ['packages', () => ({ hosts: { extraPackages: ['jq'] } }), 'Install the packages'],
  [
    "containerd's config",
    () => ({ hosts: { containerdConfig: { oom_score: 1 } } }),
    'Apply the host settings',
  ],
  [
    'the firewall',
    () => ({ monitoring: { sources: ['10.0.9.0/24'] }, waivers: [] }),
    'Load the new firewall rules',
  ],
  [
    'a watched file',
    () => ({ kubeProxyService: { extraArgs: { v: '2' } } }),
    'Apply the host settings',
  ],
  [
    'a chart',
    () => ({ cni: new Calico({ chartVersion: 'v3.31.7' }) }),
    'Upgrade the Helm release of calico',
  ],
  ['the registry', () => ({ imageMirror: 'mirror.example.com' }), 'Upload kubeadm-config'],
])('a change of %s', (subject, change, action) => {
  // The other cluster has Flannel, which cannot become Calico.
  const cluster = subject === 'a chart' ? 'edge' : '';
  beforeEach(() => jest.spyOn(process.stderr, 'write').mockReturnValue(true));
  afterEach(() => jest.restoreAllMocks());

  test('gets the same plan from inferred effects as from recorded ones', async () => {
    const changed = synthesize('changed', change());
    const plan = await planOf(releasedWithEffects(), changed, cluster);
    expect(plan.steps.map((step: any) => step.action)).toContainEqual(
      expect.stringContaining(action),
    );
    expect(await planOf(RELEASED, changed, cluster)).toEqual(plan);
  });

  test('gets the same steps from new trees with no README, and with renamed functions', async () => {
    const trees = [synthesize('dist'), synthesize('changed', change())];
    // The id of a folder follows the text of its scripts.
    const stepsOf = async () =>
      JSON.stringify((await planOf(trees[0], trees[1], cluster)).steps, undefined, 1).replace(
        /--expect \w+/g,
        '--expect ID',
      );
    const steps = await stepsOf();
    for (const tree of trees) {
      for (const [file, text] of Object.entries(treeOf(tree))) {
        if (file.endsWith('README.md')) {
          fs.rmSync(path.join(tree, file));
        } else if (text.startsWith('#!/bin/bash')) {
          const names = [...text.matchAll(/^(\w+)\(\) \{/gm)].map(([, name]) => name);
          const renamed = names.reduce(
            (rest, name) => rest.replace(new RegExp(`\\b${name}\\b`, 'g'), `my_${name}`),
            text,
          );
          fs.writeFileSync(path.join(tree, file), renamed.replace('# Generated by', '# Made by'));
        }
      }
    }
    expect(await stepsOf()).toBe(steps);
  });
});
