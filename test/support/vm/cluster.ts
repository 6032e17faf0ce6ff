import * as fs from 'node:fs';
import * as path from 'node:path';
import { Cluster, HostFile, NodeOptions, NodePoolOptions } from '../../../src';
import { LAB_VERSION } from '../lab';
import { labSettings } from '../lab/settings';
import { GuestSpec } from './guest';
import { containerd2Version, REGISTRY, registry } from './machine';
import { PROXY, REGISTRY_LOGIN, VmLab } from './vm-lab';

export const CONTROL_PLANE: GuestSpec = { name: 'cp-1', address: '10.77.0.11', memory: 2560 };
export const POOL_MACHINE: GuestSpec = {
  name: 'pool-1',
  address: '10.77.0.31',
  otherAddress: '10.77.0.131',
  memory: 1024,
};
export const BLANK_MACHINE: GuestSpec = { name: 'w-1', address: '10.77.0.32', memory: 1024 };
export const POOL = 'company';

/** Synthesizes the one cluster of all scenarios, with these named workers. */
export function describeCluster(lab: VmLab, workers: GuestSpec[] = []): void {
  lab.workspace.synth((app) => {
    const cluster = new Cluster(app, lab.workspace.name, {
      kubernetesVersion: LAB_VERSION,
      controlPlane: [{ ...node(CONTROL_PLANE), taints: [] }],
      workers: workers.map(node),
      etcd: { firewall: true, version: labSettings(LAB_VERSION).etcdTag },
      // Otherwise an API server that stops waits half a minute for its watches to end.
      apiServer: { extraArgs: { 'shutdown-watch-termination-grace-period': '1s' } },
      kubeProxy: { config: { mode: 'nftables' } },
      imageMirror: REGISTRY,
      hosts: { aptRepository: 'http://10.77.0.1/kubernetes/' },
      // A guest has one CPU, and takes minutes to make RSA keys.
      kubeadm: { ignorePreflightErrors: ['NumCPU'] },
      clusterConfig: { encryptionAlgorithm: 'ECDSA-P256' },
    });
    cluster.addNodePool(POOL, companyPool());
    addCni(cluster, POOL, POOL_MACHINE);
    for (const guest of [CONTROL_PLANE, ...workers]) {
      addCni(cluster, guest.name, guest);
    }
  });
}

/** The user data of a node or pool, as `render` writes it. */
export async function userData(lab: VmLab, host: string): Promise<Buffer> {
  await lab.workspace.render({ registryPassword: REGISTRY_LOGIN.password });
  return fs.readFileSync(path.join(lab.workspace.rendered, 'cloud-init', `${host}.yaml`));
}

/** With an IPv6 address, a node forwards IPv6, which endangers its advertised default route. */
function node({ name, address }: GuestSpec): NodeOptions {
  const host = { registryMirrors: { [REGISTRY]: 'http://10.77.0.1' } };
  return { name, address, secondaryAddress: address.replace('10.77.0.', 'fd77::'), host };
}

/** Its machines get all from a name that only the proxy can resolve. */
function companyPool(): NodePoolOptions {
  const login = { username: REGISTRY_LOGIN.username, password: '<secret:value.registryPassword>' };
  return {
    addressFrom: { cidr: '10.77.0.128/25' },
    host: {
      proxy: { url: PROXY },
      caCertificates: [fs.readFileSync(path.join(registry(), 'ca.crt'), 'utf8')],
      registries: { [REGISTRY]: login },
      aptRepository: `http://${REGISTRY}/kubernetes/`,
      containerdRepository: `http://${REGISTRY}/docker`,
      containerdVersion: containerd2Version(),
    },
  };
}

/** The bridge plugin stands in for a CNI. The hub has a route to each guest's pods. */
function addCni(cluster: Cluster, host: string, { address }: GuestSpec): void {
  const subnet = `10.244.${address.split('.')[3]}.0/24`;
  const ipam = { type: 'host-local', subnet, routes: [{ dst: '0.0.0.0/0' }] };
  const bridge = { type: 'bridge', bridge: 'cni0', isGateway: true, hairpinMode: true, ipam };
  new HostFile(cluster, `cni-${host}`, {
    path: '/etc/cni/net.d/10-lab.conflist',
    content: JSON.stringify({ cniVersion: '0.4.0', name: 'lab', plugins: [bridge] }),
    hosts: [host],
  });
}
