import { github, Project } from 'projen';

const CHECKOUT = { name: 'Check out', uses: 'actions/checkout@v5' };

/** The checks of `.ci/run` on GitHub, and the unit tests on every supported Node. */
export function defineWorkflow(project: Project): void {
  const workflow = new github.GithubWorkflow(github.GitHub.of(project)!, 'test');
  const permissions = { contents: github.workflows.JobPermission.READ };
  workflow.on({ pullRequest: {}, push: { branches: ['main'] } });
  workflow.addJobs({
    unit: {
      runsOn: ['ubuntu-latest'],
      permissions,
      strategy: { matrix: { domain: { node: ['20', '22', '24'] } } },
      steps: [
        CHECKOUT,
        {
          name: 'Install Node',
          uses: 'actions/setup-node@v5',
          with: { 'node-version': '${{ matrix.node }}' },
        },
        { name: 'Test', run: 'npm test' },
      ],
    },
    all: {
      runsOn: ['ubuntu-latest'],
      permissions,
      timeoutMinutes: 45,
      // The suites take programs from Debian, and make namespaces and cgroups.
      container: { image: 'node:20-bookworm' },
      steps: [
        CHECKOUT,
        { name: 'Install micromamba', uses: 'mamba-org/setup-micromamba@v2' },
        {
          name: 'Run every check',
          run: 'git config --global --add safe.directory "$PWD"\n.ci/run',
        },
      ],
    },
  });
  // projen's type makes this a list, which GitHub refuses.
  workflow.file?.addOverride('jobs.all.container.options', '--privileged');
}
