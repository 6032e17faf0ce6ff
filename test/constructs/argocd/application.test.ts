import { Testing } from 'cdk8s';
import { ArgoCdApplication, ArgoCdApplicationSet } from '../../../src';
import { clusterWith, outputOf, ownChart } from '../../support/synth';

const repoUrl = 'git@git.example.com:clusters.git';

test('the Application points at exactly the manifests folder, and stays out of it', () => {
  const cluster = clusterWith();
  new ArgoCdApplication(cluster, 'argocd', { repoUrl, distPath: './infra/dist/' });
  const [application] = outputOf(cluster).documents('argocd/application.yaml');
  expect(application).toMatchSnapshot();
  expect(application.spec.source.path).toBe('infra/dist/prod/manifests');
  expect(cluster.toJson().map(({ kind }) => kind)).not.toContain('Application');
});

test("the ApplicationSet names each destination after its cluster's folder", () => {
  const chart = ownChart();
  new ArgoCdApplicationSet(chart, 'all', { repoUrl, distPath: 'infra/dist', automated: false });
  const [{ spec }] = Testing.synth(chart);
  expect(spec).toMatchSnapshot();
  expect(spec.generators[0].git.directories).toEqual([{ path: 'infra/dist/*/manifests' }]);
  expect(spec.template.spec.destination).toEqual({
    name: '{{ index .path.segments 2 }}',
    namespace: 'default',
  });
});

test.each([
  [{ repoUrl: 'https://token@git.example.com/a.git' }, 'repoUrl holds credentials'],
  [{ repoUrl, distPath: '../dist' }, 'distPath cannot be "../dist"'],
  [{ repoUrl, revision: '{{ .a }}' }, 'revision cannot be'],
])('%j is refused', (props, message) => {
  expect(() => new ArgoCdApplication(clusterWith(), 'argocd', props)).toThrow(
    `prod/argocd: ${message}`,
  );
});

test('an Application needs a Cluster', () => {
  expect(() => new ArgoCdApplication(ownChart(), 'argocd', { repoUrl })).toThrow(
    'Pass the Cluster as the scope',
  );
});
