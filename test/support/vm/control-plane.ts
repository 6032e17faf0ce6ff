import * as fs from 'node:fs';
import * as path from 'node:path';
import { CACHE } from '../../../projenrc/programs/install';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { startWeb } from '../lab';
import { CONTROL_PLANE, describeCluster, userData } from './cluster';
import { Guest } from './guest';
import { blankGuest, registry, repositories, sha256 } from './machine';
import { untilServiceAnswers } from './service';
import { VmLab } from './vm-lab';

type Checkpoint = 'cut-during-packages' | 'cut-during-init' | 'running';

/**
 * The guest that every scenario needs. Each stage of its first boot starts from the checkpoint that
 * the one before left in the cache, and runs that stage first if there is none.
 */
export class ControlPlane extends Guest {
  /** A checkpoint is of use only with the same user data, disk, packages and images. */
  private readonly fingerprint: string;

  constructor(private readonly lab: VmLab) {
    super(lab, CONTROL_PLANE);
    describeCluster(lab);
    const template = fs.readFileSync(`${lab.workspace.dist}/cloud-init/${this.name}.yaml`);
    this.fingerprint = sha256([template, blankGuest(), repositories(), registry()].join('\n'));
  }

  public async cutDuringPackages(): Promise<void> {
    await this.create(await userData(this.lab, this.name));
    this.powerOn();
    await this.untilConsole(/Unpacking kubeadm/);
    await this.cutPower();
    this.save('cut-during-packages');
  }

  /** kubeadm has written its keys, kubeconfigs and manifests, and no API server answers yet. */
  public async cutDuringInit(): Promise<void> {
    await this.load('cut-during-packages', () => this.cutDuringPackages());
    this.powerOn();
    await this.untilConsole(/The kubelet is healthy/);
    await this.cutPower();
    this.save('cut-during-init');
  }

  /** Ends with the guest suspended, and a Service that answers. The first login is here. */
  public async finishFirstBoot(): Promise<void> {
    await this.load('cut-during-init', () => this.cutDuringInit());
    this.powerOn();
    await this.untilConsole(/bootstrap: done/);
    await this.fetchKubeconfig();
    await this.lab.kubectl(['scale', '-n', 'kube-system', 'deployment/coredns', '--replicas=1']);
    await startWeb(this.lab);
    await untilServiceAnswers(this.lab);
    await this.suspend();
    this.save('running');
  }

  /** Gives the lab a running cluster, and the operator its secrets file and kubeconfig. */
  public async restore(): Promise<void> {
    await this.load('running', () => this.finishFirstBoot());
    this.resume();
    await this.fetchKubeconfig();
  }

  private async fetchKubeconfig(): Promise<void> {
    await this.untilSsh();
    const text = await this.sh(`cat ${DEFAULT_PATH.adminKubeconfig}`);
    fs.writeFileSync(this.lab.operator.kubeconfig, text, { mode: 0o600 });
  }

  /** The fingerprint comes last, so that a checkpoint that is half written does not count. */
  private save(checkpoint: Checkpoint): void {
    const saved = folderOf(checkpoint);
    fs.rmSync(saved, { recursive: true, force: true });
    fs.cpSync(this.folder, `${saved}/guest`, { recursive: true });
    fs.copyFileSync(this.lab.workspace.secretsFile, `${saved}/secrets.yaml`);
    fs.writeFileSync(`${saved}/${this.fingerprint}`, '');
  }

  private async load(checkpoint: Checkpoint, make: () => Promise<void>): Promise<void> {
    const saved = folderOf(checkpoint);
    if (!fs.existsSync(`${saved}/${this.fingerprint}`)) {
      await make();
    }
    fs.cpSync(`${saved}/guest`, this.folder, { recursive: true });
    fs.copyFileSync(`${saved}/secrets.yaml`, this.lab.workspace.secretsFile);
  }
}

function folderOf(checkpoint: Checkpoint): string {
  return path.join(CACHE, `vm-checkpoint-${checkpoint}`);
}
