import { github, Project } from 'projen';

const CHECKOUT = { name: 'Check out', uses: 'actions/checkout@v5' };
const permissions = { contents: github.workflows.JobPermission.READ };

/** The checks of `.ci/run` on GitHub, and the unit tests on every supported Node. */
export function defineWorkflow(project: Project): void {
  const workflow = new github.GithubWorkflow(github.GitHub.of(project)!, 'test');
  workflow.on({ pullRequest: {}, push: { branches: ['main'] } });
  workflow.addJob('unit', {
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
  });
  addSuites(workflow, 'programs', 'ubuntu-latest', 'package real');
  // The lab needs cgroup v1, which GitHub's own runners do not have.
  addSuites(workflow, 'cluster', 'self-hosted', 'cluster');
}

function addSuites(
  workflow: github.GithubWorkflow,
  job: string,
  runner: string,
  suites: string,
): void {
  workflow.addJob(job, {
    runsOn: [runner],
    permissions,
    timeoutMinutes: 45,
    // The suites take programs from Debian, and make namespaces and cgroups.
    container: { image: 'node:20-bookworm' },
    steps: [
      CHECKOUT,
      { name: 'Install micromamba', uses: 'mamba-org/setup-micromamba@v2' },
      {
        name: 'Run the checks',
        run: `git config --global --add safe.directory "$PWD"\n.ci/run ${suites}`,
      },
    ],
  });
  // projen's type makes this a list, which GitHub refuses.
  workflow.file?.addOverride(`jobs.${job}.container.options`, '--privileged');
}
