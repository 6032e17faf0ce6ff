import * as fs from 'node:fs';
import * as path from 'node:path';
import { kubernetesBin } from '../../projenrc/programs/install';
import { Cluster, HostFile } from '../../src';
import { HOST_PATH } from '../../src/model/host-paths';
import { PrintedStep } from '../../src/operations/plan/cluster-plan';
import { scriptOf } from '../../src/operations/plan/format/wording';
import { Deployment, Lab, LabHost, onHost, until } from '../support/lab';

/** Otherwise each API server that stops waits half a minute for its watches to end. */
export const QUICK_STOP = { 'shutdown-watch-termination-grace-period': '1s' };

/** Stands in for apt. The lab's hosts have one kubectl for all versions. */
export function installFromLab(cluster: Cluster, version = cluster.kubernetesVersion): void {
  const programs = onHost(kubernetesBin(version));
  new HostFile(cluster, 'installer', {
    path: HOST_PATH.installPackages,
    mode: '0755',
    content: `#!/bin/sh\nfor name; do [ "$name" = kubectl ] || ln -sf ${programs}/"$name" /usr/bin; done\n`,
  });
}

/** The steps from the last `dist` but one to the last. */
export async function plan(lab: Lab, ...options: string[]): Promise<PrintedStep[]> {
  const command = `cdk8s-kubeadm plan previous dist --format json --settle 3 ${options.join(' ')}`;
  return JSON.parse(await lab.operator.sh(command)).steps;
}

/** Runs each step as the plan prints it. */
export async function carryOut(
  lab: Lab,
  steps: readonly PrintedStep[],
  afterEach?: (step: PrintedStep) => Promise<void>,
): Promise<void> {
  for (const step of steps) {
    await lab.operator.sh(scriptOf(step));
    await afterEach?.(step);
  }
}

/** The blocks of commands in the cluster's README that restore etcd. */
export function restoreProcedure({ dist }: Deployment): string[] {
  const [, section] = fs
    .readFileSync(path.join(dist, 'README.md'), 'utf8')
    .split('## Restoring etcd');
  return [...section.matchAll(/```sh\n(.*?)```/gs)].map(([, commands]) => commands);
}

export interface Traffic {
  /** The ConfigMaps whose creation the API confirmed. */
  readonly acknowledged: string[];
  /** Those that failed, even when tried again at once. */
  readonly failed: string[];
}

/** Creates one ConfigMap after another at the kubeconfig's endpoint, for as long as `work` takes. */
export async function whileWriting(
  lab: Lab,
  prefix: string,
  work: () => Promise<void>,
): Promise<Traffic> {
  const log = path.join(lab.operator.home, `${prefix}.writes`);
  const writer = lab.operator.start(`
    field() { kubectl config view --raw -o "jsonpath={.users[0].user.client-$1-data}" | base64 -d; }
    server=$(kubectl config view -o 'jsonpath={.clusters[0].cluster.server}')
    { field certificate; field key; } >admin.pem
    create() {
      curl -sk -m 60 --cert admin.pem -o /dev/null -w '%{http_code}' -H 'Content-Type: application/json' \\
        -d '{"metadata": {"name": "'"$1"'"}}' $server/api/v1/namespaces/default/configmaps || true
    }
    for ((n = 0; ; n++)); do
      [[ ! -e ${log}.stop ]] || break
      for try in 1 2 3; do
        status=$(create ${prefix}-$n)
        # 409: an earlier try got through after all.
        [[ $status != 201 && $status != 409 ]] || break
      done
      echo "${prefix}-$n $status" >>${log}
      sleep 0.3
    done`);
  await until('the first write is through', () => fs.existsSync(log));
  try {
    await work();
  } finally {
    fs.writeFileSync(`${log}.stop`, '');
    await writer.ended;
  }
  const lines = fs.readFileSync(log, 'utf8').trim().split('\n');
  const isStored = (line: string) => / (201|409)$/.test(line);
  return {
    acknowledged: lines.filter(isStored).map((line) => line.split(' ')[0]),
    failed: lines.filter((line) => !isStored(line)),
  };
}

export async function configMapNames(lab: Lab): Promise<string[]> {
  const { items } = await lab.get('configmaps');
  return items.map(({ metadata }: any) => metadata.name);
}

/** The id of a program's process on each host that runs it. */
export async function processes(lab: Lab, program: string): Promise<string[]> {
  const found = await Promise.all(lab.hosts.map((host) => host.run(`pgrep -x ${program}`)));
  return lab.hosts.flatMap(({ name }, i) => (found[i].stdout ? `${name} ${found[i].stdout}` : []));
}

/** etcd's members, as the one on this host knows them. */
export async function memberNames(member: LabHost): Promise<string[]> {
  const list = await member.sh(`${HOST_PATH.etcdCare} etcdctl member list -w json`);
  const { members } = JSON.parse(list);
  return members.map(({ name, isLearner }: any) => (isLearner ? 'a learner' : name)).sort();
}

/** Shows a restart of anything that the cluster runs on. */
export async function everyProcess(lab: Lab): Promise<string[][]> {
  const programs = [
    'containerd',
    'kubelet',
    'etcd',
    'kube-apiserver',
    'kube-controller',
    'kube-scheduler',
    'kube-proxy',
  ];
  return Promise.all(programs.map((program) => processes(lab, program)));
}

/** A command that signs a certificate again, to end in this many days. */
export function shorten(stem: string, ca: string, caKey: string, days: number): string {
  return `openssl x509 -x509toreq -in ${stem}.crt -key ${stem}.key -copy_extensions copyall |
    openssl x509 -req -CA ${ca} -CAkey ${caKey} -copy_extensions copyall -days ${days} -out short
    mv short ${stem}.crt`;
}
