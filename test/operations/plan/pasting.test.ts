// The printed steps in a real Bash. PATH holds only stand-ins and harmless tools, so no host is reached.
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { toBash } from '../../../src/operations/plan/actions/bash';
import { asText } from '../../../src/operations/plan/format/text';
import { Project } from '../../support/project';
import { cp, Description, members, planOf, PrintedPlan, worker } from './support';

// Like ssh, it joins the words for the login's shell, and uses up its input unless told not to.
const SSH = `
while [[ $1 != *@* ]]; do
  case $1 in -n) exec </dev/null ;; -p) port=:$2 ;; esac
  shift
done
echo "$1$port" >>logins
[ ! -e "down-\${1#*@}" ] || exit 255
shift
cat >/dev/null
case $* in sudo\\ *) sh -c "$*" ;; *) printf '%s\\0' "$*" >>as-login ;; esac
echo an-answer`;
const SUDO = `
[ "$1" = -n ] || exit 1
shift
if [ "$1 $2 $#" = 'sh -c 3' ]; then printf '%s\\0' "$3"; else printf '%q ' "$@"; printf '\\0'; fi >>as-root`;

let project: Project;
beforeEach(() => {
  project = new Project();
  Object.entries({ ssh: SSH, sudo: SUDO, npx: '', tar: '', sleep: '' }).forEach(([name, script]) =>
    standIn(name, script),
  );
  for (const tool of ['sh', 'cat', 'cut', 'rm', 'openssl']) {
    const found = execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' });
    fs.symlinkSync(found.trim(), project.path(`bin/${tool}`));
  }
});
afterEach(() => project.remove());

function standIn(name: string, script: string): void {
  project.write(`bin/${name}`, `#!/bin/bash\n${script}\n`);
  fs.chmodSync(project.path(`bin/${name}`), 0o755);
}

/** As a terminal would: on standard input, and with history expansion. */
function paste(...texts: string[]) {
  return spawnSync('/bin/bash', ['--norc'], {
    input: `set -H -o history\n${texts.join('\n')}\n`,
    cwd: project.root,
    env: { PATH: project.path('bin'), HOME: project.root },
    encoding: 'utf8',
  });
}

function stepsOf(plan: PrintedPlan): string[] {
  const text = asText([plan]);
  const steps = text.slice(text.indexOf('  # 1. '), text.trimEnd().lastIndexOf('\n'));
  return steps.split(/^(?= {2}# \d+\. )/m);
}

/** What a stand-in has noted since the last call. */
function take(file: string, separator: string = '\n'): string[] {
  const text = fs.existsSync(project.path(file)) ? project.read(file) : '';
  project.remove(file);
  return text.split(separator).filter(Boolean);
}

describe('all steps pasted at once', () => {
  const workers = [1, 2, 3].map(worker);
  const kubelet = { extraArgs: { v: '3' } };
  const steps = stepsOf(
    planOf({ workers }, { workers: workers.map((each) => ({ ...each, kubelet })) }),
  );
  const FORGET = ': >logins';
  const reached = () => [...new Set(take('logins'))].filter((login) => login.includes('@10.0.1.'));

  test('run to the end', () => {
    expect(paste(steps[0], FORGET, ...steps.slice(1))).toMatchObject({ status: 0, stderr: '' });
    expect(reached()).toEqual(['root@10.0.1.1', 'root@10.0.1.2', 'root@10.0.1.3']);
  });

  test('stop at the first failure, and leave the shell open', () => {
    project.write('down-10.0.1.1', '');
    const { stdout, stderr } = paste(steps[0], FORGET, ...steps.slice(1), 'echo "open $?"');
    expect(reached()).toEqual(['root@10.0.1.1']);
    expect(stderr).toBe('Step 2 failed.\nStep 2 failed.\n');
    expect(stdout).toMatch(/open 1\n$/);
  });

  test('reach no host when the files cannot be rendered', () => {
    standIn('npx', 'exit 1');
    expect(paste(...steps).status).toBe(1);
    expect(take('logins')).toEqual([]);
  });

  test('stay closed when an earlier step is pasted again', () => {
    project.write('down-10.0.1.2', '');
    expect(paste(...steps, steps[0], steps[3]).status).toBe(1);
  });

  test('go on when the failed step is pasted again', () => {
    project.write('down-10.0.1.2', '');
    expect(paste(...steps, 'rm down-10.0.1.2', FORGET, ...steps.slice(2))).toMatchObject({
      status: 0,
      stderr: 'Step 3 failed.\n',
    });
    expect(reached()).toEqual(['root@10.0.1.2', 'root@10.0.1.3']);
  });
});

test('with a sudo user, a port and an sshAddress, root runs the same scripts', () => {
  const cluster: Description = {
    ...members(1),
    controlPlane: [cp(1)],
    workers: [{ ...worker(1), sshAddress: 'w.example.com' }],
    extend: (own) => own.addNodePool('general'),
  };
  const upgrade = (hosts: Description['hosts']) => {
    const plan = planOf({ ...cluster, hosts }, { kubernetesVersion: '1.33.5' });
    standIn('grep', 'cat >/dev/null');
    expect(paste(...stepsOf(plan))).toMatchObject({ status: 0, stderr: '' });
    return { plan, logins: new Set(take('logins')) };
  };
  upgrade({});
  const asRoot = take('as-login', '\0');
  const { plan, logins } = upgrade({ ssh: { user: 'ubuntu', port: 2222 } });

  // The pool's machine is at whatever address the API gave.
  const addresses = ['10.0.0.11', '10.0.0.21', 'w.example.com', 'an-answer'];
  expect(logins).toEqual(new Set(addresses.map((address) => `ubuntu@${address}:2222`)));
  expect(take('as-login', '\0')).toEqual([]);
  expect(take('as-root', '\0')).toEqual(asRoot);
  expect(asRoot).toContainEqual(expect.stringMatching(/flock .* kubeadm upgrade apply .*tee -p/));
  expect(asText([plan])).not.toContain('root@');
});

describe('the CA of the secrets file is compared with that of a host', () => {
  function compare(onHost: (ca: any) => string | undefined) {
    project.useSecrets();
    const { ca } = project.yaml('secrets.yaml');
    const path = project.path('ca.crt');
    project.write(`rendered/prod/hosts/cp-1${path}`, ca.cluster.crt);
    const found = onHost(ca);
    if (found !== undefined) {
      project.write('ca.crt', found);
    }
    standIn('ssh', 'shift; sh -c "$*"');
    const on = { host: 'cp-1', login: {}, named: { address: '10.0.0.11', node: 'cp-1' } };
    const workspace = { cluster: 'prod', dist: '', secrets: '' };
    return paste(...toBash([{ type: 'compare-authority', on, path }], workspace));
  }

  test.each<[string, (ca: any) => string | undefined, number]>([
    ['the same', (ca) => ca.cluster.crt, 0],
    ['the same in other bytes', (ca) => `# ours\n${ca.cluster.crt}`.replace(/\n/g, '\r\n'), 0],
    ['another', (ca) => ca.etcd.crt, 1],
    ['none', () => undefined, 1],
  ])('%s', (_, onHost, expected) => {
    const { status, stderr } = compare(onHost);
    expect(status).toBe(expected);
    expect(stderr.includes('is not the CA of the secrets file')).toBe(expected === 1);
  });

  test('another, on a host without openssl', () => {
    project.remove('bin/openssl');
    expect(compare((ca) => ca.etcd.crt).status).toBe(1);
  });

  test('once for each CA, and only when secrets are sent', () => {
    const compared = (change: Description) =>
      planOf(members(1, 2, 3), change).steps[0].actions.flatMap((action) =>
        action.type === 'compare-authority' ? action.path : [],
      );
    expect(compared(members(1, 2, 3, 4))).toEqual(['/etc/kubernetes/pki/etcd/ca.crt']);
    expect(compared({ hosts: { extraPackages: ['jq'] } })).toEqual([]);
  });
});
