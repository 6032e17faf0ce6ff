import { once } from 'node:events';
import * as fs from 'node:fs';
import * as net from 'node:net';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Started } from '../../../projenrc/programs/isolated';
import { shellWord, shellWords } from '../../../src/core/shell';
import { toYaml } from '../../../src/core/yaml';
import { Site } from '../lab/site';
import { blankGuest } from './machine';
import { untilSlowly, VM_PATIENCE } from './until';

export interface GuestSpec {
  readonly name: string;
  /** From 10.77.0.10 to 10.77.0.99. */
  readonly address: string;
  /** Another address on the same link, which the default route does not use. */
  readonly otherAddress?: string;
  /** In MiB. */
  readonly memory: number;
}

const KERNEL_ARGUMENTS = [
  'net.ifnames=0',
  // The journal is how a test follows a guest without logging in.
  'console=ttyS0 quiet systemd.journald.forward_to_console=1',
  // These only save emulated time.
  'mitigations=off no_timer_check tsc=reliable init_on_alloc=0 cryptomgr.notests norandmaps',
].join(' ');

/** A panic, a script that has given up, or a script that is not getting anywhere. */
const HOPELESS = [
  /Kernel panic/,
  /Failed to run module scripts.user/,
  /(bootstrap: could not .* yet;)(?:[^]*?\1){5}/,
];

const SNAPSHOT = 'saved';

/** A Debian 13 machine under qemu's software emulation, on the hub's bridge. */
export class Guest {
  public readonly name: string;
  public readonly address: string;
  /** Holds all that the machine is: its disk and cloud-init's seed. */
  public readonly folder: string;
  private readonly monitor: string;
  private readonly consoleLog: string;
  private consoleStart = 0;
  private qemu?: Started;

  constructor(
    private readonly site: Site,
    private readonly spec: GuestSpec,
  ) {
    this.name = spec.name;
    this.address = spec.address;
    this.folder = path.join(site.folder, 'guests', spec.name);
    this.monitor = path.join(site.folder, `${spec.name}.monitor`);
    this.consoleLog = path.join(site.folder, `${spec.name}.console.log`);
    fs.mkdirSync(this.folder, { recursive: true });
    fs.writeFileSync(this.consoleLog, '');
  }

  /** What the machine has printed since it was last switched on. */
  public get console(): string {
    return fs.readFileSync(this.consoleLog).subarray(this.consoleStart).toString();
  }

  /** Gives it a blank disk, and the seed in which a provider would hand it its user data. */
  public async create(userData: Buffer | string): Promise<void> {
    const seed = {
      'user-data': userData,
      'meta-data': toYaml({ 'instance-id': this.name, 'local-hostname': this.name }),
      'network-config': toYaml(this.networkConfig()),
    };
    for (const [name, content] of Object.entries(seed)) {
      fs.writeFileSync(path.join(this.folder, name), content);
    }
    await this.site.operator.sh(`cd ${shellWord(this.folder)}
      genisoimage -quiet -volid cidata -rock -output seed.iso ${shellWords(Object.keys(seed))}
      qemu-img create -q -f qcow2 -F raw -b ${shellWord(blankGuest())}/disk.raw disk.qcow2`);
  }

  public powerOn(): void {
    this.start([]);
  }

  /** What the guest has not written to its disk is lost. */
  public async cutPower(): Promise<void> {
    await this.endWith([]);
  }

  /** As an administrator does it, with a clean shutdown. */
  public async reboot(): Promise<void> {
    const since = this.console.length;
    // With a delay, so that ssh is not cut off.
    await this.sh('systemd-run --on-active=1 systemctl reboot');
    await this.untilConsole(/Restarting system[^]*Started ssh\.service/, since);
  }

  /** Stops the machine with its memory kept in its disk's file, for `resume`. */
  public async suspend(): Promise<void> {
    await this.endWith(['stop', `savevm ${SNAPSHOT}`]);
  }

  /** Takes seconds, where a boot takes minutes. The guest's clock goes on from where it stopped. */
  public resume(): void {
    this.start(['-loadvm', SNAPSHOT]);
  }

  /** Waits for the console to match, from the offset `since`. It gives up early on a lost cause. */
  public async untilConsole(pattern: RegExp, since = 0): Promise<void> {
    const deadline = Date.now() + VM_PATIENCE;
    for (let text; !pattern.test((text = this.console.slice(since))); await sleep(500)) {
      const hopeless = HOPELESS.some((sign) => sign.test(text));
      if (hopeless || !this.qemu?.running || Date.now() > deadline) {
        const last = `${text.slice(-4000)}${this.qemu?.output}`;
        throw new Error(`${this.name} did not print ${pattern}, but:\n${last}`);
      }
    }
  }

  public async untilSsh(): Promise<void> {
    await untilSlowly(`${this.name} answers ssh`, () => this.sh('true'));
  }

  /** Runs a script as root, through ssh and under `set -euo pipefail`. It must succeed. */
  public sh(script: string): Promise<string> {
    const remote = shellWords(['bash', '-euo', 'pipefail', '-c', script]);
    return this.site.operator.sh(`ssh ${this.address} ${shellWord(remote)}`);
  }

  private get number(): string {
    return this.address.split('.')[3];
  }

  /** IPv6 gets no gateway: its default route comes from the hub's advertisements. */
  private networkConfig(): object {
    const { otherAddress } = this.spec;
    const subnets = [
      { type: 'static', address: `${this.address}/24`, gateway: '10.77.0.1' },
      ...(otherAddress ? [{ type: 'static', address: `${otherAddress}/24` }] : []),
      { type: 'static6', address: `fd77::${this.number}/64` },
    ];
    return { version: 1, config: [{ type: 'physical', name: 'eth0', subnets }] };
  }

  private start(more: string[]): void {
    const tap = `tap${this.number}`;
    const mac = `52:54:00:77:00:${this.number}`;
    this.consoleStart = fs.statSync(this.consoleLog).size;
    const qemu = [
      ...['qemu-system-x86_64', '-nodefaults', '-display', 'none', '-m', `${this.spec.memory}`],
      // Time in the guest follows its instructions, so that no timeout there depends on our load.
      // That allows only one CPU.
      ...['-accel', 'tcg,tb-size=1024', '-cpu', 'Nehalem', '-icount', 'shift=1'],
      ...['-kernel', `${blankGuest()}/vmlinuz`, '-initrd', `${blankGuest()}/initrd.img`],
      ...['-append', KERNEL_ARGUMENTS, '-device', 'virtio-rng-pci'],
      ...['-drive', `file=${this.folder}/disk.qcow2,if=virtio,cache=unsafe`],
      ...['-drive', `file=${this.folder}/seed.iso,if=virtio,format=raw,readonly=on`],
      ...['-nic', `tap,ifname=${tap},script=no,downscript=no,model=virtio-net-pci,mac=${mac}`],
      // Into a pipe that is full, qemu would drop characters.
      ...['-chardev', `file,id=log,path=${this.consoleLog},append=on`, '-serial', 'chardev:log'],
      ...['-monitor', `unix:${this.monitor},server,nowait`, ...more],
    ];
    // Pods get 10.244.N.0/24, as in the lab.
    this.qemu = this.site.operator.start(`
      ip link show ${tap} &>/dev/null || ip tuntap add ${tap} mode tap
      ip link set ${tap} up master br0
      ip route replace 10.244.${this.number}.0/24 via ${this.address}
      exec ${shellWords(qemu)}`);
  }

  private async endWith(commands: string[]): Promise<void> {
    const socket = net.connect(this.monitor);
    let answers = '';
    socket.on('data', (text) => (answers += text));
    socket.write([...commands, 'quit', ''].join('\n'));
    await Promise.all([once(socket, 'close'), this.qemu?.ended]);
    if (answers.includes('Error')) {
      throw new Error(`The monitor of ${this.name} answered:\n${answers}`);
    }
  }
}
