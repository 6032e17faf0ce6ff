import * as fs from 'node:fs';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { load } from 'js-yaml';
import { toYaml } from '../../src/core/yaml';
import { ClusterRecord } from '../../src/model/record';
import { cli } from './project';

/** A user's folder for one cluster: `dist/<name>`, `<name>.secrets.yaml` and `rendered`. */
export class Workspace {
  public readonly dist: string;
  public readonly secretsFile: string;
  public readonly rendered: string;
  /** All that `secrets`, `render` and the like have printed. */
  public output = '';
  /** The secrets file as each `render` found it. */
  public readonly renderedSecrets: any[] = [];

  constructor(
    public readonly root: string,
    public readonly name: string,
  ) {
    this.dist = path.join(root, 'dist', name);
    this.secretsFile = path.join(root, `${name}.secrets.yaml`);
    this.rendered = path.join(root, 'rendered');
  }

  public get record(): ClusterRecord {
    return JSON.parse(fs.readFileSync(path.join(this.dist, 'cluster.json'), 'utf8'));
  }

  /** Synthesizes an app. What was in `dist` before moves to `previous`. */
  public synth(describe: (app: App) => unknown): void {
    const [outdir, previous] = ['dist', 'previous'].map((folder) => path.join(this.root, folder));
    if (fs.existsSync(outdir)) {
      fs.rmSync(previous, { recursive: true, force: true });
      fs.renameSync(outdir, previous);
    }
    const app = new App({ outdir });
    describe(app);
    app.synth();
  }

  /** Runs `secrets` the first time, fills in the user's values, and runs `render`. */
  public async render(values: Record<string, string> = {}): Promise<void> {
    if (!fs.existsSync(this.secretsFile)) {
      await this.cli('secrets', this.dist, '--out', this.secretsFile);
    }
    if (Object.keys(values).length > 0) {
      const secrets = this.secrets();
      const filled = { ...secrets, values: { ...secrets.values, ...values } };
      fs.writeFileSync(this.secretsFile, toYaml(filled));
    }
    this.renderedSecrets.push(this.secrets());
    await this.cli('render', this.dist, '--secrets', this.secretsFile, '--out', this.rendered);
  }

  /** The rendered files of a node or pool. */
  public tree(host: string): string {
    return path.join(this.rendered, 'hosts', host);
  }

  public secrets(): any {
    return load(fs.readFileSync(this.secretsFile, 'utf8'));
  }

  /** Runs a command of the CLI that must succeed. */
  public async cli(...args: string[]): Promise<void> {
    const { code, output } = await cli(args);
    this.output += output;
    if (code !== 0) {
      throw new Error(`Status ${code} from: cdk8s-kubeadm ${args.join(' ')}\n${output}`);
    }
  }
}
