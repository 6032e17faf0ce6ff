import { cdk } from 'projen';

const CODE = "'{src,test,examples,projenrc}/**/*.{ts,js}' .projenrc.ts";

/** Defines the npm scripts. CONTRIBUTING.md says when to use which. */
export function defineTasks(project: cdk.JsiiProject): void {
  project.compileTask.exec('node projenrc/bundle.js');

  const lint = project.addTask('lint', {
    description: 'Check style, the layers of src and import cycles',
  });
  lint.exec(`eslint --max-warnings 0 ${CODE}`);
  lint.exec('depcruise --output-type err src test projenrc');
  lint.exec(`prettier --check --log-level warn ${CODE}`);

  project.testTask.reset();
  project.testTask.spawn(lint);
  project.testTask.exec('tsc --noEmit');
  project.testTask.exec(
    "jest --ci --maxWorkers=2 --testPathIgnorePatterns '/test/(real|lab|lab-extended|vm|package)/' --",
    {
      receiveArgs: true,
    },
  );

  const suites = {
    real: 'Feed the output to the real Kubernetes programs',
    package: 'Install the package outside the checkout and use it',
  };
  for (const [name, description] of Object.entries(suites)) {
    project.addTask(`test:${name}`, {
      description,
      // On two cores jest would use one worker.
      exec: `jest --ci --maxWorkers=2 test/${name}/`,
    });
  }
  // One lab at a time: a lab's hosts keep their files in memory, and need both cores of a small machine.
  project.addTask('test:cluster', {
    description: 'Boot real clusters in namespaces (needs root)',
    exec: 'jest --ci --runInBand --verbose test/lab/',
  });
  project.addTask('test:cluster-extended', {
    description: 'Run the other kinds of plan in a real cluster (needs root; too slow for CI)',
    exec: 'jest --ci --runInBand --verbose test/lab-extended/',
  });
  const vm = project.addTask('test:vm', {
    description: 'Boot emulated machines from their user data (needs root; too slow for CI)',
  });
  // The other scenarios start from the disk that this one saves.
  vm.exec('jest --ci --verbose test/vm/first-boot');
  vm.exec('jest --ci --verbose --maxWorkers=2 test/vm/ --testPathIgnorePatterns first-boot');

  project.addTask('imports', {
    description: 'Regenerate imports/ from release binaries',
    exec: 'tsx projenrc/imports/generate.ts',
    receiveArgs: true,
  });
  project.addTask('options', {
    description: 'Regenerate the data by which options are checked at run time',
    exec: 'tsx projenrc/option-types.ts',
  });
  project.addTask('docs', {
    description: 'Regenerate the reference pages of the CLI, the rules and the versions',
    exec: 'tsx projenrc/docs/pages.ts',
  });
  const bench = project.addTask('bench', {
    description: 'Measure whole processes against their baselines',
  });
  bench.spawn(project.compileTask);
  bench.exec('tsx test/bench/run.ts', { receiveArgs: true });

  const api = project.addTask('api', {
    description: 'Regenerate API.md, and check that the API has kept its promises',
  });
  api.spawn(project.compileTask);
  api.spawn(project.postCompileTask);
  const compat = project.tasks.tryFind('compat')!;
  compat.reset('jsii-diff test/.api-baseline . --error-on all');
  api.spawn(compat);
  project.addTask('api:baseline', {
    description: 'Promise to keep the API as it is now compiled',
    exec: 'tsx projenrc/api-baseline.ts',
  });

  // These must work on a fresh clone, where projen is not installed yet.
  project.package.setScript('start', 'node projenrc/start.js');
  project.package.setScript('test', 'node projenrc/install.js && projen test');
  // npm runs this when the package is installed from a git URL.
  project.package.setScript('prepare', 'projen compile');
  project.tasks.addEnvironment('JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION', '20');
}
