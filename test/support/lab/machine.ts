import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import {
  cached,
  condaBin,
  etcdBin,
  installDebian,
  kubernetesBin,
  unpackedDebian,
} from '../../../projenrc/programs/install';

export const VERSIONED_IMAGES = [
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kube-proxy',
] as const;

/** The etcd image holds etcd, etcdctl and etcdutl and, like upstream's, no shell. */
export type ImageKind =
  'pause' | 'busybox' | 'coredns' | 'etcd' | (typeof VERSIONED_IMAGES)[number];

/** Fails on a machine that cannot run a lab, and installs what the hosts take from its /usr. */
export function prepareMachine(): void {
  if (process.getuid?.() !== 0) {
    throw new Error('The cluster tests make namespaces and cgroups, so they must run as root.');
  }
  if (!fs.existsSync('/sys/fs/cgroup/memory')) {
    throw new Error(
      'The namespace lab needs cgroup v1, and this machine has cgroup v2. Run "npm run test:vm", which replaces it here.',
    );
  }
  installDebian([
    ...['systemd', 'iproute2', 'nftables', 'iptables', 'conntrack', 'ethtool'],
    ...['procps', 'curl', 'openssl', 'netbase', 'rsync', 'libseccomp2'],
    ...['openssh-client', 'libpam-modules', 'libnsl2'],
  ]);
}

/** Unpacked and not installed: these would start services, or displace the machine's Docker. */
export function labPackages(): string {
  return unpackedDebian([
    ...['containerd', 'runc', 'containernetworking-plugins', 'busybox-static'],
    ...['haproxy', 'liblua5.3-0', 'libopentracing-c-wrapper0', 'libopentracing1'],
    ...['openssh-server', 'libwrap0', 'sudo'],
  ]);
}

/** A stand-in for an image that a registry would serve, packed from the real program. */
export function standInImage(kind: ImageKind, version: string): { archive: string; name: string } {
  const recipe = path.join(__dirname, 'image.sh');
  const source = programsOf(kind, version);
  const hash = createHash('sha256').update(fs.readFileSync(recipe)).update(source).digest('hex');
  const folder = cached(`image-${kind}-${hash.slice(0, 12)}`, 'images', (out) => {
    execFileSync(
      'bash',
      [recipe, kind, source, out, ...(kind === 'coredns' ? [condaBin('coredns')] : [])],
      { stdio: 'pipe' },
    );
  });
  return {
    archive: path.join(folder, 'image.tar'),
    name: `lab.invalid/${path.basename(folder)}:lab`,
  };
}

function programsOf(kind: ImageKind, version: string): string {
  if (kind === 'pause' || kind === 'busybox' || kind === 'coredns') {
    return path.join(labPackages(), 'bin');
  }
  return kind === 'etcd' ? etcdBin(version) : kubernetesBin(version);
}
