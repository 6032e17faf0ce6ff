import * as fs from 'node:fs';
import * as path from 'node:path';
import { pathToFileURL } from 'node:url';
import { shellWords } from '../../../src/core/shell';
import { Hub } from '../lab/hub';
import { Site } from '../lab/site';
import { siteSuite } from '../lab/suite';
import { until } from '../lab/until';
import { Workspace } from '../workspace';
import {
  blankGuest,
  networkPrograms,
  prepareMachine,
  REGISTRY,
  registry,
  repositories,
} from './machine';
import { VM_PATIENCE } from './until';

export const PROXY = 'http://10.77.0.1:3128';
export const REGISTRY_LOGIN = { username: 'robot', password: 'pa"ss \\word$' };

const TINYPROXY_CONFIG = 'Port 3128\nListen 10.77.0.1\nTimeout 3600\nLogLevel Connect\n';
const RADVD_CONFIG =
  'interface br0 { AdvSendAdvert on; MaxRtrAdvInterval 10; AdvDefaultLifetime 600; };\n';

/** The lab's network for guests, with apt repositories, a registry, a proxy and an IPv6 router. */
export class VmLab extends Site {
  public static async start(name: string): Promise<VmLab> {
    prepareMachine();
    const lab = new VmLab(await Hub.start(name));
    lab.configureSsh();
    await lab.startServices();
    return lab;
  }

  /** The operator's folder for a cluster named `lab`. */
  public readonly workspace = new Workspace(this.operator.home, 'lab');

  /** The requests that one of the services has seen. */
  public log(service: 'server' | 'proxy'): string {
    return fs.readFileSync(path.join(this.folder, `${service}.log`), 'utf8');
  }

  /** Saved guests outlive an operator, so the keys are those of the disk. */
  private configureSsh(): void {
    const folder = path.dirname(this.operator.sshConfig);
    fs.copyFileSync(`${blankGuest()}/operator-key`, this.operator.sshKey);
    fs.copyFileSync(`${blankGuest()}/operator-key.pub`, `${this.operator.sshKey}.pub`);
    const hostKey = fs.readFileSync(`${blankGuest()}/host-key.pub`, 'utf8');
    fs.writeFileSync(`${folder}/known_hosts`, `* ${hostKey}`);
    fs.writeFileSync(`${folder}/hosts/guests`, 'ConnectTimeout 120\n', { mode: 0o600 });
  }

  private async startServices(): Promise<void> {
    const file = (name: string, text: string): string => {
      fs.writeFileSync(path.join(this.folder, name), text);
      return path.join(this.folder, name);
    };
    const start = (name: string, command: string[]): void => {
      this.operator.start(`exec ${shellWords(command)} &>${this.folder}/${name}.log`);
    };
    // The hub has mounts and sysctls of its own.
    await this.operator.sh(`mount --bind ${file('etc-hosts', `127.0.0.1 ${REGISTRY}\n`)} /etc/hosts
      sysctl -qw net.ipv6.conf.all.forwarding=1
      ip address add fd77::1/64 dev br0 nodad`);
    start('server', [
      ...[process.execPath, '--import', pathToFileURL(require.resolve('tsx')).href],
      ...[path.join(__dirname, 'server.ts'), repositories(), registry()],
      `${REGISTRY_LOGIN.username}:${REGISTRY_LOGIN.password}`,
    ]);
    start('proxy', [
      `${networkPrograms()}/usr/bin/tinyproxy`,
      ...['-d', '-c', file('tinyproxy.conf', TINYPROXY_CONFIG)],
    ]);
    start('radvd', [
      `${networkPrograms()}/usr/sbin/radvd`,
      ...['--nodaemon', '--logmethod=stderr', '--config', file('radvd.conf', RADVD_CONFIG)],
    ]);
    await until('the registry answers through the proxy', () =>
      this.operator.sh(
        `curl -sS --proxy ${PROXY} --cacert ${registry()}/ca.crt https://${REGISTRY}/v2/`,
      ),
    );
  }
}

/** As `labSuite`, with guests in place of hosts. A set-up may have to boot the control plane. */
export function vmSuite(
  name: string,
  setUp: (lab: VmLab) => Promise<void>,
): (title: string, body: (lab: VmLab) => Promise<void>) => void {
  return siteSuite(name, () => VmLab.start(`vm-${name}`), setUp, 3 * VM_PATIENCE);
}
