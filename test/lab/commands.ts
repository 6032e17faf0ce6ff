import * as fs from 'node:fs';
import * as path from 'node:path';
import { StatusReport } from '../../src/operations/status/report';
import { Lab, PATIENCE } from '../support/lab';

export const SECRETS = '--secrets lab.secrets.yaml';
export const APPLY = `cdk8s-kubeadm apply dist/lab ${SECRETS} --yes --settle 3`;
export const RESTORE = `cdk8s-kubeadm restore dist/lab ${SECRETS} --yes --settle 3`;

/** Runs an apply that must succeed, and gives what it printed. */
export function apply(lab: Lab, flags = ''): Promise<string> {
  return lab.operator.sh(`${APPLY} ${flags}`, { timeout: 3.5 * PATIENCE });
}

/** Runs a command that must fail with this status, and gives all that it printed. */
export async function failing(lab: Lab, command: string, expected = 1): Promise<string> {
  const { status, output } = await lab.operator.run(command);
  expect({ status, output }).toMatchObject({ status: expected });
  return output;
}

export async function statusOf(lab: Lab, flags = ''): Promise<StatusReport> {
  const { status, stdout, output } = await lab.operator.run(
    `cdk8s-kubeadm status dist/lab --format json ${flags}`,
  );
  const report = JSON.parse(stdout || JSON.stringify({ output }));
  expect({ status, output }).toMatchObject({ status: report.ok ? 0 : 1 });
  return report;
}

/** Each as `id host`. */
export async function problems(lab: Lab, flags = ''): Promise<string[]> {
  return (await statusOf(lab, flags)).problems.map(({ id, host }) => `${id} ${host}`);
}

export async function expectInSync(lab: Lab, flags = ''): Promise<void> {
  expect((await statusOf(lab, flags)).problems).toEqual([]);
  expect(await apply(lab)).toMatch(/^No changes\.$/m);
}

/** The text of each run's log, the oldest first. */
export function logs({ operator }: Lab): string[] {
  const folder = path.join(operator.home, '.local/state/cdk8s-kubeadm');
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).sort() : [];
  return names.map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
}

/** Starts an apply, and resolves once its log matches. */
export async function applyUntil(lab: Lab, landmark: RegExp, flags = '') {
  const earlier = logs(lab).length;
  const run = lab.operator.start(`echo $$ >apply.pid; exec ${APPLY} ${flags}`);
  let output: string | undefined;
  void run.ended.then((result) => (output = result.output));
  while (!landmark.test(logs(lab)[earlier] ?? '')) {
    if (output !== undefined) {
      throw new Error(`apply ended before ${landmark}:\n${output}`);
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const signal = (name: string) => lab.operator.sh(`kill -${name} $(cat apply.pid)`);
  return { ended: run.ended, signal, kill: () => signal('KILL').then(() => run.ended) };
}

/** Takes a snapshot on a member, and keeps it with the operator. */
export async function fetchSnapshot(lab: Lab, member: string): Promise<void> {
  await lab.operator.sh(`ssh ${member} 'cat "$(etcd-care snapshot)"' >snapshot.db`);
}

/** A token of the default service account, which outlasts the test. */
export function serviceAccountToken(lab: Lab): Promise<string> {
  return lab.kubectl(['create', 'token', 'default', '--duration=3h']);
}

export function userOfToken(lab: Lab, token: string): Promise<string> {
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenReview', spec: { token } };
  return lab.kubectl(
    ['create', '-f', '-', '-o', 'jsonpath={.status.user.username}'],
    JSON.stringify(review),
  );
}
