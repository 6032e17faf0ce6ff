import * as fs from 'node:fs';
import * as path from 'node:path';
import { RunResult, scratchFolder, succeeded } from '../../../projenrc/programs/isolated';
import { ClusterProps, Cluster, HostFile, HostOptions } from '../../../src';
import { HOST_PATH } from '../../../src/model/host-paths';
import { Action } from '../../../src/operations/plan/actions/action';
import { toBash } from '../../../src/operations/plan/actions/bash';
import { Workspace as PlanWorkspace } from '../../../src/operations/plan/actions/ssh';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { filesOf, planFiles } from '../../operations/plan/support';
import { PrivateRoot } from '../../support/private-root';
import { Workspace } from '../../support/workspace';
import { remove } from './sample';

export const SERVER = 'http://127.0.0.1:8080';
export const OUR_CONFIG = '# ours\n';

const SERVE = `
python3 -m http.server --bind 127.0.0.1 --directory /srv 8080 &>/dev/null &
until (: </dev/tcp/127.0.0.1/8080) 2>/dev/null; do sleep 0.05; done`;

/** The operator's machine and the host are one here. Of kubectl, only the drain's order shows. */
const LOCAL_SSH = `ssh() { case $3 in kubectl) echo "$*" ;; *) shift 2; sh -c "$*" ;; esac; }`;
const PACKAGE_ACTIONS: Action['type'][] = [
  'require-cgroup-v2',
  'require-containerd',
  'drain',
  'install-packages',
];

/** A worker in a private root, with real apt or dnf and repositories of stand-in packages. */
export class PackageHost {
  public readonly root = new PrivateRoot();
  private readonly workspace = new Workspace(scratchFolder(), 'packages');
  private props?: ClusterProps;

  constructor(private readonly os: 'debian' | 'rhel') {}

  public async create(): Promise<void> {
    const scripts = ['stand-ins.sh', `${this.os === 'rhel' ? 'rpm' : 'apt'}-repository.sh`];
    await this.root.sh(
      scripts.map((name) => fs.readFileSync(path.join(__dirname, name), 'utf8')).join('\n'),
    );
  }

  public remove(): void {
    this.root.remove();
    remove(this.workspace);
  }

  /** Gives it the files of a description. With `config`, containerd's is among them. */
  public async describe(
    kubernetesVersion: string,
    hosts: HostOptions = {},
    more: Partial<ClusterProps> = {},
    config = true,
  ): Promise<void> {
    const repository = `${SERVER}/v${kubernetesVersion.replace(/\.\d+$/, '')}`;
    const props: ClusterProps = {
      kubernetesVersion,
      controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }],
      workers: [{ name: 'worker-1' }],
      ...more,
      // The steps that need a kernel and a systemd of their own run in the cluster tests.
      hosts: {
        os: this.os,
        configureKernel: false,
        configureContainerd: false,
        [this.os === 'rhel' ? 'rpmRepository' : 'aptRepository']: repository,
        ...hosts,
      },
    };
    this.props = props;
    this.workspace.synth((app) => {
      const cluster = new Cluster(app, this.workspace.name, props);
      if (config) {
        new HostFile(cluster, 'config', {
          path: DEFAULT_PATH.containerdConfig,
          content: OUR_CONFIG,
        });
      }
    });
    await this.workspace.render();
    this.root.copyTree(this.workspace.tree('worker-1'));
  }

  /** Describes it anew, and returns what the plan prints for its checks, its drain and its packages. */
  public async plan(...description: Parameters<PackageHost['describe']>): Promise<string> {
    const before = filesOf(this.props);
    await this.describe(...description);
    const { steps, workspace, refusals } = planFiles(before, filesOf(this.props), {
      applyFirst: true,
    });
    expect(refusals).toEqual([]);
    const actions = steps
      .flatMap((step) => step.actions)
      .filter((action) => 'on' in action && action.on.host === 'worker-1')
      .filter(({ type }) => PACKAGE_ACTIONS.includes(type));
    return [LOCAL_SSH, ...toBash(actions, workspace as PlanWorkspace)].join('\n');
  }

  /** Runs Bash while the repositories are served. */
  public run(script: string): Promise<RunResult> {
    return this.root.run(`${SERVE}\nexport BOOTSTRAP_TIMEOUT=0\n${script}`);
  }

  public async succeeds(script: string): Promise<string> {
    const result = await this.run(script);
    succeeded(result, script);
    return result.output;
  }

  public async fails(script: string): Promise<string> {
    const { status, output } = await this.run(script);
    if (status === 0) {
      throw new Error(`No failure from: ${script}\n${output}`);
    }
    return output;
  }

  public config(): Promise<string> {
    return this.root.sh(`cat ${DEFAULT_PATH.containerdConfig}`);
  }
}

export const { bootstrapScript: BOOTSTRAP, installPackages: INSTALL } = HOST_PATH;
