import * as fs from 'node:fs';
import { descendant, Outcome } from './hub';
import { until } from './until';

/** Controls host-power.sh, which boots a host again for as long as the marker file exists. */
export class Power {
  private pid?: number;
  private off = false;

  constructor(
    private readonly starter: number,
    ended: Promise<Outcome>,
    private readonly cgroup: string,
    private readonly marker: string,
  ) {
    void ended.then(() => (this.off = true));
  }

  /** The machine's PID of the host's systemd, or nothing between two boots. */
  public init(): number | undefined {
    if (this.off) {
      return undefined;
    }
    if (!this.isInit(this.pid)) {
      // Below nsenter are host-power.sh, unshare and PID 1.
      const found = unlessGone(() => descendant(this.starter, 3));
      this.pid = this.isInit(found) ? found : undefined;
    }
    return this.pid;
  }

  /** With PID 1, the kernel ends every process of the host. */
  public interrupt(): void {
    const pid = this.init();
    if (pid) {
      unlessGone(() => process.kill(pid, 'SIGKILL'));
    }
  }

  public async turnOff(): Promise<void> {
    fs.rmSync(this.marker, { force: true });
    // More than once, since a boot may be under way.
    await until('the host is off', () => {
      this.interrupt();
      return this.off;
    });
  }

  /** Early in a boot PID 1 still has the machine's root. Only systemd moves it to this scope. */
  private isInit(pid?: number): boolean {
    const cgroups = unlessGone(() => fs.readFileSync(`/proc/${pid}/cgroup`, 'utf8'));
    return cgroups?.includes(`/${this.cgroup}/init.scope\n`) ?? false;
  }
}

function unlessGone<T>(useProcess: () => T): T | undefined {
  try {
    return useProcess();
  } catch {
    return undefined;
  }
}
