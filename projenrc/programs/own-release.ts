import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { parseVersion } from '../../src/core/version';

const SERVERS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];
const KUBERNETES = ['kubeadm', 'kubelet', 'kube-proxy', 'kubectl', ...SERVERS];
const ETCD = ['etcd', 'etcdctl', 'etcdutl'];

/** Binaries that the contributor brings, for a release that no package has. */
export interface OwnRelease {
  readonly version: string;
  readonly programs: string[];
  readonly hasEtcd: boolean;
}

/** Reads the folder that KUBERNETES_BIN names. */
export function readOwnRelease(folder: string): OwnRelease {
  const pathOf = (name: string): string => path.resolve(folder, name);
  const hasEtcd = ETCD.some((name) => fs.existsSync(pathOf(name)));
  const names = hasEtcd ? [...KUBERNETES, ...ETCD] : KUBERNETES;
  const missing = names.filter((name) => !fs.existsSync(pathOf(name)));
  if (missing.length > 0) {
    throw new Error(
      `KUBERNETES_BIN is "${folder}", which lacks ${missing.join(', ')}. Name the folder server/bin ` +
        "of a release's kubernetes-server archive. It may also hold etcd, etcdctl and etcdutl.",
    );
  }
  const asked = spawnSync(pathOf('kubeadm'), ['version', '--output=short'], { encoding: 'utf8' });
  const version = parseVersion(asked.stdout?.trim());
  if (!version) {
    const answer = asked.error?.message ?? `${asked.stdout}${asked.stderr}`.trim();
    throw new Error(
      `KUBERNETES_BIN is "${folder}", whose kubeadm gives no release version: ${answer}. ` +
        "Use a release's executable binaries for this machine's architecture.",
    );
  }
  return { version: version.text, programs: names.map(pathOf), hasEtcd };
}
