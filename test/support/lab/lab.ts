import * as fs from 'node:fs';
import * as path from 'node:path';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import { HostSpec, LabHost } from './host';
import { Hub } from './hub';
import { labPackages, prepareMachine } from './machine';
import { Site } from './site';
import { until } from './until';

/** Where `startLoadBalancer` listens. */
export const LOAD_BALANCER = '10.77.0.1:6443';

/** Hosts on a private 10.77.0.0/24 that has no way out. */
export class Lab extends Site {
  public static async start(name: string): Promise<Lab> {
    prepareMachine();
    return new Lab(await Hub.start(name));
  }

  private readonly running = new Map<string, LabHost>();
  private booted = 0;

  public get hosts(): LabHost[] {
    return [...this.running.values()];
  }

  public host(name: string): LabHost {
    const host = this.running.get(name);
    if (!host) {
      throw new Error(`No host "${name}" runs. These do: ${[...this.running.keys()].join(', ')}.`);
    }
    return host;
  }

  public async addHosts(specs: readonly HostSpec[]): Promise<LabHost[]> {
    const hosts = await Promise.all(
      specs.map((spec) => LabHost.boot(this.hub, this.operator, spec, ++this.booted)),
    );
    hosts.forEach((host) => this.running.set(host.name, host));
    return hosts;
  }

  /** Afterwards a new host can take the name and the address. */
  public async killHost(name: string): Promise<void> {
    const host = this.host(name);
    this.running.delete(name);
    await host.kill();
  }

  /** Starts HAProxy before the API servers at these addresses, which need not exist yet. */
  public async startLoadBalancer(addresses: readonly string[]): Promise<void> {
    const config = path.join(this.folder, 'haproxy.cfg');
    fs.writeFileSync(config, haproxyConfig(addresses));
    const libraries = `$(echo ${labPackages()}/usr/lib/*-linux-gnu)`;
    const haproxy = `LD_LIBRARY_PATH=${libraries} ${labPackages()}/usr/sbin/haproxy`;
    this.operator.start(`${haproxy} -db -f ${config} &>${this.folder}/haproxy.log`);
    await until('HAProxy listens', () =>
      this.operator.sh(`ss -Hltn src ${LOAD_BALANCER} | grep .`),
    );
  }

  /** Gives the operator the admin's kubeconfig of a control plane. */
  public async fetchKubeconfig(from: string): Promise<void> {
    const text = await this.host(from).sh(`cat ${DEFAULT_PATH.adminKubeconfig}`);
    fs.writeFileSync(this.operator.kubeconfig, text, { mode: 0o600 });
  }

  /** Waits until the running control planes and workers, and no others, are Ready nodes. */
  public async untilNodesReady(): Promise<void> {
    const expected = this.hosts.filter(({ role }) => role !== 'etcd').map(({ name }) => name);
    await until('all nodes are Ready', async () => {
      const { items } = await this.get('nodes');
      const names = items.filter(isReady).map((node: any) => node.metadata.name);
      if (`${names.sort()}` !== `${expected.sort()}`) {
        throw new Error(`Ready are [${names}], not [${expected}].`);
      }
    });
  }
}

/** For a node or a pod. */
export function isReady(object: any): boolean {
  const conditions: any[] = object.status?.conditions ?? [];
  return conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
}

function haproxyConfig(addresses: readonly string[]): string {
  const servers = addresses.map((address) => `  server ${address} ${address}:6443\n`);
  return `global
  maxconn 1000
listen api
  bind ${LOAD_BALANCER}
  mode tcp
  timeout connect 5s
  timeout check 20s
  timeout client 1h
  timeout server 1h
  retries 3
  option redispatch 1
  option httpchk GET /readyz
  default-server check check-ssl verify none inter 1s rise 1 fall 3
${servers.join('')}`;
}
