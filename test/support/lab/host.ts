import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { CACHE, kubectl, kubernetesBin, OWN_RELEASE } from '../../../projenrc/programs/install';
import { shellWord } from '../../../src/core/shell';
import { parseVersion } from '../../../src/core/version';
import { defaultEtcdTag, kubernetesImage } from '../../../src/upstream/images';
import { factsOf } from '../../../src/upstream/minors';
import { Hub, outcome, ready } from './hub';
import { ImageKind, labPackages, standInImage, VERSIONED_IMAGES } from './machine';
import { Operator } from './operator';
import { Power } from './power';
import { labSettings } from './settings';
import { DROPPED_CAPABILITIES, Shell, SYSTEM_PATH } from './shell';
import { until } from './until';

/** That of KUBERNETES_BIN, or else the newest release that expects the etcd 3.5 that the lab has. */
export const LAB_VERSION = OWN_RELEASE?.version ?? '1.33.4';

/** On every node, for the tests' own pods. */
export const BUSYBOX_IMAGE = 'lab.invalid/busybox:1';

export interface HostSpec {
  readonly name: string;
  /** From 10.77.0.2 to 10.77.0.254. */
  readonly address: string;
  /** Decides which images the host has. */
  readonly role: 'control-plane' | 'worker' | 'etcd';
  /** @default LAB_VERSION */
  readonly version?: string;
  /** Whether a node starts with the lab's bridge CNI. @default true */
  readonly cni?: boolean;
}

type Program = 'kubeadm' | 'kubelet' | 'kube-proxy';

const IMAGES: Record<HostSpec['role'], ImageKind[]> = {
  'control-plane': ['pause', 'busybox', 'etcd', ...VERSIONED_IMAGES],
  worker: ['pause', 'busybox', 'kube-proxy'],
  etcd: ['pause', 'etcd'],
};

/** A machine with the packages installed and the images pulled, and nothing configured. */
export class LabHost extends Shell {
  /** Use `Lab.addHosts`. */
  public static async boot(
    hub: Hub,
    operator: Operator,
    spec: HostSpec,
    serial: number,
  ): Promise<LabHost> {
    const folder = path.join(hub.folder, 'hosts', `${spec.name}.${serial}`);
    fs.mkdirSync(path.join(folder, 'root'), { recursive: true });
    fs.mkdirSync(path.join(folder, 'log'));
    const link = `host${serial}`;
    const cgroup = `${path.basename(hub.folder)}-${serial}`;
    const marker = path.join(folder, 'power');
    fs.writeFileSync(marker, '');
    const [command, ...args] = [...hub.enter(), 'bash', '--norc', `${__dirname}/host-start.sh`];
    const child = spawn(command, args, {
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
      env: {
        PATH: SYSTEM_PATH,
        NAME: spec.name,
        ADDRESS: spec.address,
        POD_SUBNET: podSubnet(spec.address),
        LINK: link,
        CGROUP: cgroup,
        FOLDER: folder,
        PACKAGES: labPackages(),
        HOST_KEY: operator.hostKey,
        OPERATOR_KEY: `${operator.sshKey}.pub`,
        CACHE,
        DROPPED_CAPABILITIES,
      },
    });
    const ended = outcome(child);
    await ready(child, ended, `The host ${spec.name}`);

    const power = new Power(child.pid!, ended, cgroup, marker);
    const host = new LabHost(hub, operator, spec, link, power);
    await host.untilUp();
    await host.sh(`ln -s ${onHost(kubectl())} /usr/bin/kubectl`);
    await host.installPrograms(spec.version ?? LAB_VERSION);
    await host.pullImages(spec.version ?? LAB_VERSION);
    if (spec.role !== 'etcd' && spec.cni !== false) {
      await host.installCni();
    }
    return host;
  }

  public readonly address: string;
  public readonly role: HostSpec['role'];

  private constructor(
    hub: Hub,
    private readonly operator: Operator,
    spec: HostSpec,
    private readonly link: string,
    private readonly power: Power,
  ) {
    super(spec.name, path.join(hub.folder, `${spec.name}.log`));
    this.address = spec.address;
    this.role = spec.role;
    operator.setSshName(this.name, this.address);
  }

  public async write(file: string, text: string, mode = '0644'): Promise<void> {
    await this.sh(`install -D -m ${mode} <(cat) ${shellWord(file)}`, { input: text });
  }

  /** Copies a folder's content over the host's root, as the docs do for a new host. */
  public async copyTree(folder: string): Promise<void> {
    const unpack = 'tar -C / -xf - --no-same-owner --no-overwrite-dir --keep-directory-symlink';
    await this.operator.sh(`tar -C ${shellWord(folder)} -cf - . | ssh ${this.address} ${unpack}`);
  }

  /** Copies only the files that differ, as the docs do for a host that runs. */
  public async updateTree(folder: string): Promise<void> {
    const rsync = 'rsync --recursive --checksum --keep-dirlinks';
    await this.operator.sh(`${rsync} ${shellWord(folder)}/ root@${this.address}:/`);
  }

  /** Stands in for the package manager. It restarts nothing. */
  public async installPrograms(
    version: string,
    programs: Program[] = ['kubeadm', 'kubelet', 'kube-proxy'],
  ): Promise<void> {
    const files = programs.map((program) => `${onHost(kubernetesBin(version))}/${program}`);
    // No package has kube-proxy.
    const folder = (file: string) => (file.endsWith('proxy') ? '/usr/local/bin' : '/usr/bin');
    await this.sh(files.map((file) => `ln -sf ${file} ${folder(file)}`).join('\n'));
  }

  /** Stands in for the registry: loads this role's images under the names that kubeadm expects. */
  public async pullImages(version: string): Promise<void> {
    for (const kind of IMAGES[this.role]) {
      await this.loadImage(kind, upstreamName(kind, version), version);
    }
  }

  /** Makes a stand-in image available under any name. */
  public async loadImage(kind: ImageKind, name: string, version = LAB_VERSION): Promise<void> {
    const image = standInImage(kind, version);
    await this.sh(`ctr -n k8s.io images import ${onHost(image.archive)}
      ctr -n k8s.io images tag --force ${image.name} ${shellWord(name)}`);
  }

  /** Stands in for a CNI. Pods get 10.244.N.0/24, N ending the host's address; the hub routes it. */
  public async installCni(): Promise<void> {
    const ipam = {
      type: 'host-local',
      subnet: podSubnet(this.address),
      routes: [{ dst: '0.0.0.0/0' }],
    };
    const bridge = { type: 'bridge', bridge: 'cni0', isGateway: true, hairpinMode: true, ipam };
    const config = { cniVersion: '0.4.0', name: 'lab', plugins: [bridge] };
    await this.write('/etc/cni/net.d/10-lab.conflist', JSON.stringify(config));
  }

  /** The journal and every file under /var/log, which has the pods' logs. */
  public logs(): Promise<string> {
    // Not through `sh`, whose transcript would repeat all of it.
    const files = 'find /var/log -path /var/log/journal -prune -o -type f -exec cat {} +';
    return this.start(`journalctl --no-pager --all; ${files}`).ended.then(({ stdout }) => stdout);
  }

  /** Differs for each boot of each host. */
  public bootId(): Promise<string> {
    return this.sh('cat /proc/sys/kernel/random/boot_id');
  }

  /** Waits for sshd and containerd. With `earlierBoot`, an ID, it waits for those of a later boot. */
  public async untilUp(earlierBoot?: string): Promise<void> {
    await until(`sshd and containerd run on ${this.name}`, () =>
      this.sh(`[[ $(</proc/sys/kernel/random/boot_id) != ${shellWord(earlierBoot ?? 'none')} ]]
        systemctl is-active ssh
        systemctl is-active containerd`),
    );
  }

  /** Ends every process at once and boots the host again, with its files as they were. */
  public async powerCycle(): Promise<void> {
    const boot = await until(`${this.name} runs`, () => this.bootId());
    this.power.interrupt();
    await this.untilUp(boot);
  }

  /** Ends every process at once and unplugs the host. Its files are gone, and its address is free. */
  public async kill(): Promise<void> {
    this.operator.setSshName(this.name);
    await this.power.turnOff();
    // With the neighbour forgotten, a connection fails as soon as ARP does.
    await this.operator.sh(`ip link delete ${this.link}
      ip netns delete ${this.link}
      ip neighbour flush to ${this.address}`);
  }

  protected enter(): string[] {
    const pid = this.power.init();
    return pid ? entryTo(pid) : ['sh', '-c', 'echo "$0 is down" >&2; exit 255', this.name];
  }
}

function entryTo(pid: number): string[] {
  const namespaces = ['--net', '--mount', '--pid', '--uts', '--ipc', '--cgroup'];
  const env = ['env', '-i', '--chdir=/root', `PATH=${SYSTEM_PATH}`, 'HOME=/root'];
  return ['nsenter', `--target=${pid}`, ...namespaces, '--root', '--wd', ...env];
}

/** Hosts see the cache of programs, read-only, at /opt/lab. */
export function onHost(cachedFile: string): string {
  return path.join('/opt/lab', path.relative(CACHE, cachedFile));
}

function podSubnet(address: string): string {
  return `10.244.${address.split('.')[3]}.0/24`;
}

function upstreamName(kind: ImageKind, versionText: string): string {
  const version = parseVersion(versionText)!;
  const tags: Partial<Record<ImageKind, string>> = {
    pause: factsOf(version).pauseTag,
    etcd: labSettings(versionText).etcdTag ?? defaultEtcdTag(version),
  };
  return kind === 'busybox'
    ? BUSYBOX_IMAGE
    : kubernetesImage(kind, tags[kind] ?? `v${version.text}`, undefined);
}
