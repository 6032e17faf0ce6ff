import { cdk8s, javascript, YamlFile } from 'projen';
import { defineTasks } from './projenrc/tasks';
import { defineWorkflow } from './projenrc/workflow';

const project = new cdk8s.ConstructLibraryCdk8s({
  name: 'cdk8s-kubeadm',
  description:
    'Describe a kubeadm cluster once and get its bootstrap layer as plain, checked files.',
  keywords: ['cdk8s', 'kubeadm', 'kubernetes', 'etcd', 'kube-proxy', 'argocd'],
  author: 'The cdk8s-kubeadm maintainers',
  authorOrganization: true,
  // The project has no public home, and projen and jsii insist on these two.
  authorAddress: '',
  repositoryUrl: 'file:.',
  license: 'Apache-2.0',
  copyrightPeriod: '2026',
  defaultReleaseBranch: 'main',

  // projen 0.105 needs Node 22.
  projenVersion: '0.104.9',
  projenrcTs: true,
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: '20.0.0',
  jsiiVersion: '~5.9.0',
  typescriptVersion: '~5.9.0',
  cdk8sVersion: '2.70.106',
  constructsVersion: '10.5.0',
  peerDeps: ['cdk8s-plus-27@^2.9.5'],
  bundledDeps: [
    'js-yaml@~5.6',
    'ipaddr.js@^2',
    'commander@^14',
    'diff@^8',
    '@peculiar/x509@^1',
    'lzma@^2.3',
  ],
  devDeps: [
    '@types/node@^20',
    'cdk8s-cli@2.207.60',
    'dependency-cruiser@^16',
    'esbuild@^0.28',
    'eslint@^9',
    '@eslint/js@^9',
    'typescript-eslint@^8',
    'fast-check@^4',
    'tsx@^4',
  ],

  // `dist` is the synthesized output of the examples, so packages go elsewhere.
  artifactsDirectory: 'artifacts',
  entrypoint: 'lib/src/index.js',
  entrypointTypes: 'lib/src/index.d.ts',
  bin: { 'cdk8s-kubeadm': 'lib/src/cli/bin.js' },
  tsconfig: {
    compilerOptions: {
      rootDir: '.',
      inlineSourceMap: false,
      inlineSources: false,
    },
    include: ['imports/**/*.ts'],
  },

  jestOptions: {
    // projen's default rewrites snapshots, so that they could never fail.
    updateSnapshot: javascript.UpdateSnapshot.NEVER,
    junitReporting: false,
    jestConfig: {
      collectCoverage: false,
      testSequencer: '<rootDir>/test/support/sequencer.js',
      moduleNameMapper: { '^cdk8s-kubeadm$': '<rootDir>/src' },
      modulePathIgnorePatterns: ['<rootDir>/lib/', '<rootDir>/artifacts/', '/.api-baseline/'],
    },
  },
  // projen's own eslint task fixes what it should report; see eslint.config.mjs.
  eslint: false,
  prettier: true,
  prettierOptions: { settings: { singleQuote: true, printWidth: 100 } },
  sampleCode: false,
  integrationTestAutoDiscover: false,
  release: false,
  depsUpgrade: false,
  buildWorkflow: false,
  pullRequestTemplate: false,
  githubOptions: { mergify: false, pullRequestLint: false },
});

project.package.addVersion('0.2.0');
project.gitignore.removePatterns('/dist/');
project.gitignore.exclude('/artifacts/', '/.dist-*/');
project.gitignore.include('/test/.api-baseline/.jsii');
project.addPackageIgnore('/*');
project.npmignore?.include(
  '/lib/',
  '/docs/',
  '/examples/',
  '/API.md',
  '/CONTRIBUTING.md',
  '/.jsii',
);
project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');
for (const generated of ['/dist/**', '/imports/**']) {
  project.annotateGenerated(generated);
}

new YamlFile(project, 'cdk8s.yaml', {
  obj: { language: 'typescript', app: 'node projenrc/run-examples.js' },
});

defineTasks(project);
defineWorkflow(project);

project.synth();
