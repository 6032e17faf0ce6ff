import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import {
  cached,
  debianMirror,
  installDebian,
  kubectl,
  kubernetesBin,
  unpackedDebian,
} from '../../../projenrc/programs/install';
import { LAB_VERSION } from '../lab';
import { labPackages, standInImage, VERSIONED_IMAGES } from '../lab/machine';

/** The name under which the registry asks for a login. Only the proxy can resolve it. */
export const REGISTRY = 'lab.invalid';

/** Fails on a machine that cannot run guests, and installs what builds and runs them. */
export function prepareMachine(): void {
  if (process.getuid?.() !== 0 || process.arch !== 'x64') {
    throw new Error('The VM tests make namespaces and amd64 disks, so they need root on amd64.');
  }
  installDebian([
    ...['qemu-system-x86', 'qemu-utils', 'mmdebstrap', 'e2fsprogs', 'genisoimage', 'xz-utils'],
    ...['dpkg-dev', 'gpg', 'gpg-agent', 'openssl', 'openssh-client', 'curl', 'systemd'],
    ...['iproute2', 'procps', 'nftables', 'iptables', 'conntrack', 'netbase'],
  ]);
}

/** Unpacked and not installed, since these would start services. */
export function networkPrograms(): string {
  return unpackedDebian(['tinyproxy-bin', 'radvd']);
}

/** The folder with a blank guest's `disk.raw`, `vmlinuz`, `initrd.img` and ssh keys. */
export function blankGuest(): string {
  return built('disk', debian(), path.join(labPackages(), 'bin/busybox'));
}

/** The folder with the apt repositories `debian`, `kubernetes` and `docker`. */
export function repositories(): string {
  const kubernetes = [LAB_VERSION, kubernetesBin(LAB_VERSION), kubectl()];
  const cni = path.join(labPackages(), 'usr/lib/cni');
  const containerd2 = unpackedDebian(['containerd', 'runc'], 'sid');
  return built('repositories', debian(), ...kubernetes, cni, containerd2);
}

/** The version of the package containerd.io in the repository `docker`. */
export function containerd2Version(): string {
  return fs.readFileSync(path.join(repositories(), 'containerd-version'), 'utf8').trim();
}

/** The folder with the registry's images, its certificate and `ca.crt`. */
export function registry(): string {
  const images = (['pause', 'busybox', 'coredns', 'etcd', ...VERSIONED_IMAGES] as const).map(
    (kind) => `${kind}=${standInImage(kind, LAB_VERSION).archive}`,
  );
  return built('registry', REGISTRY, ...images);
}

let debianFolder: string | undefined;

/** Kept, since asking apt for the mirror takes a second. */
function debian(): string {
  return (debianFolder ??= built('debian', debianMirror()));
}

/** Runs the script of this name on a new folder of the cache, once for each text and arguments. */
function built(script: string, ...args: string[]): string {
  const recipe = path.join(__dirname, `${script}.sh`);
  const name = `vm-${script}-${sha256([fs.readFileSync(recipe), ...args].join('\n')).slice(0, 12)}`;
  return cached(name, `vm-${script}`, (out) => {
    fs.mkdirSync(out);
    execFileSync('bash', [recipe, out, ...args], { stdio: 'pipe', maxBuffer: 1 << 28 });
  });
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
