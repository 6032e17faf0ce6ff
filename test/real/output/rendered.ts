import * as fs from 'node:fs';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { loadAll } from 'js-yaml';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { RECORD_FILE } from '../../../src/model/layout';
import { ClusterRecord, HostRecord } from '../../../src/model/record';
import { cli } from '../../support/project';

export const documentsIn = (text: string) => loadAll(text) as any[];

export class RenderedHost {
  constructor(
    public readonly name: string,
    public readonly root: string,
    public readonly record: HostRecord,
  ) {}

  public has(file: string): boolean {
    return file in this.record.files;
  }

  public text(file: string): string {
    return fs.readFileSync(this.root + file, 'utf8');
  }

  public documents(file: string): any[] {
    return documentsIn(this.text(file));
  }

  /** For `Network.create`: programs see this host's /etc, and can write none of the machine's state. */
  public get mounts(): string {
    return [
      `mount -t overlay overlay -o lowerdir=${this.root}/etc:/etc /etc`,
      ...['/var/lib', '/var/log'].map((folder) => `mount -t tmpfs tmpfs ${folder}`),
    ].join('\n');
  }
}

export interface RenderedCluster {
  readonly version: string;
  /** The cluster's folder in dist. */
  readonly folder: string;
  readonly hosts: RenderedHost[];
}

/** A scratch folder in which clusters go through synth, `secrets` and `render`, as a user's do. */
export class Workspace {
  public readonly root = scratchFolder();
  public readonly dist = path.join(this.root, 'dist');

  public synth(describe: (app: App) => void): void {
    const app = new App({ outdir: this.dist });
    describe(app);
    app.synth();
  }

  public async render(name: string): Promise<RenderedCluster> {
    const folder = path.join(this.dist, name);
    const secrets = path.join(this.root, `${name}.secrets.yaml`);
    const out = path.join(this.root, name);
    expect(await cli(['secrets', folder, '--out', secrets])).toMatchObject({ code: 0 });
    const text = fs.readFileSync(secrets, 'utf8');
    fs.writeFileSync(secrets, text.replace(/^( {2}\S+): ""/gm, '$1: test-value'));
    const rendering = await cli(['render', folder, '--secrets', secrets, '--out', out]);
    expect(rendering).toEqual({ code: 0, output: expect.any(String) });

    const record: ClusterRecord = JSON.parse(fs.readFileSync(`${folder}/${RECORD_FILE}`, 'utf8'));
    const hosts = Object.entries(record.hosts).map(
      ([host, facts]) => new RenderedHost(host, path.join(out, 'hosts', host), facts),
    );
    return { version: record.kubernetesVersion!, folder, hosts };
  }

  public remove(): void {
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}
