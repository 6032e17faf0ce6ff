// The output that the README and the tutorial quote is what their examples give.
import { App } from 'cdk8s';
import { Cluster, ClusterProps, Flannel } from '../src';
import { codeBlocks } from './support/docs';
import { cli, Project } from './support/project';

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

function synth(outdir: string, name: string, change: Partial<ClusterProps> = {}): string {
  const app = new App({ outdir: project.path(outdir) });
  new Cluster(app, name, {
    kubernetesVersion: '1.36.7',
    controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }],
    workers: [{ name: 'w-1', address: '10.0.0.21' }],
    cni: new Flannel(),
    ...change,
  });
  app.synth();
  return app.outdir;
}

function expectReadmeToQuote(command: string, output: string): void {
  const block = codeBlocks('README.md', 'console').find((text) => text.includes(` ${command} `))!;
  for (const excerpt of block.replace(/^\$ .*\n/, '').split('...\n')) {
    expect(output).toContain(excerpt);
  }
}

test("the README's finding", async () => {
  const file = [
    'apiVersion: kubeadm.k8s.io/v1beta4',
    'kind: ClusterConfiguration',
    'kubernetesVersion: v1.36.7',
    'networking:',
    '  podSubnet: 10.96.0.0/16',
  ];
  project.write('kubeadm.yaml', `${file.join('\n')}\n`);
  expectReadmeToQuote('check', (await cli(['check', project.path('kubeadm.yaml')])).output);
});

test("the README's plan", async () => {
  const change = { apiServer: { extraArgs: { 'request-timeout': '90s' } } };
  const { output } = await cli(['plan', synth('old', 'prod'), synth('new', 'prod', change)]);
  expectReadmeToQuote('plan', output);
});

test("the tutorial's mistake, which has no stack trace", () => {
  const [quoted] = codeBlocks('docs/tutorial.md', 'text');
  const stack = `Error: Nothing was written, because of 1 error:\n\n${quoted}`;
  expect(() => synth('dist', 'demo', { kubelet: { config: { maxPod: 50 } as any } })).toThrow(
    expect.objectContaining({ stack }),
  );
});
