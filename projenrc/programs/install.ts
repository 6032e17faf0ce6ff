import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { OwnRelease, readOwnRelease } from './own-release';

/** One release of each supported minor that conda-forge has, oldest first. */
export const PACKAGED_VERSIONS = ['1.29.4', '1.30.3', '1.31.4', '1.32.3', '1.33.4', '1.34.3'];
export const NEWEST_PACKAGED_VERSION = PACKAGED_VERSIONS[PACKAGED_VERSIONS.length - 1];

/** With KUBERNETES_BIN, the suites test the release in that folder instead. */
export const OWN_RELEASE = process.env.KUBERNETES_BIN
  ? readOwnRelease(process.env.KUBERNETES_BIN)
  : undefined;
export const TESTED_VERSIONS = OWN_RELEASE ? [OWN_RELEASE.version] : PACKAGED_VERSIONS;
export const NEWEST_TESTED_VERSION = TESTED_VERSIONS[TESTED_VERSIONS.length - 1];

export const CACHE = path.join(
  process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'),
  'cdk8s-kubeadm',
);

/** The folder with kubeadm, kubelet, kube-proxy and the three control-plane programs. */
export function kubernetesBin(version: string): string {
  return version === OWN_RELEASE?.version
    ? ownBin(OWN_RELEASE)
    : condaBin(`kubernetes-server=${version}`);
}

/** The path of kubectl itself. */
export function kubectl(): string {
  const folder = OWN_RELEASE
    ? ownBin(OWN_RELEASE)
    : condaBin(`kubernetes-client=${NEWEST_TESTED_VERSION}`);
  return path.join(folder, 'kubectl');
}

/**
 * The folder with etcd, etcdctl and etcdutl: those that came with the Kubernetes version in
 * KUBERNETES_BIN, or else 3.5 from Debian 13. conda-forge stops at 3.4.
 */
export function etcdBin(kubernetesVersion?: string): string {
  return OWN_RELEASE?.hasEtcd && kubernetesVersion === OWN_RELEASE.version
    ? ownBin(OWN_RELEASE)
    : path.join(unpackedDebian(['etcd-server', 'etcd-client'], 'trixie'), 'usr/bin');
}

/** A copy in the cache, which is all that the lab's hosts see. Changed programs get a new one. */
function ownBin({ version, programs }: OwnRelease): string {
  const stamps = programs.map((file) => `${file} ${fs.statSync(file).ctimeMs}`);
  const hash = createHash('sha256').update(stamps.join()).digest('hex').slice(0, 12);
  return cached(`own-${version}-${hash}`, 'own', (folder) => {
    install('install', ['-D', '--target-directory', folder, ...programs]);
  });
}

/** The `bin` folder of a conda-forge package, such as `kubernetes-helm` or `nodejs=22`. */
export function condaBin(packageSpec: string): string {
  const prefix = cached(packageSpec, 'conda', (folder) => {
    if (spawnSync('micromamba', ['--version']).error) {
      throw new Error(
        `This needs ${packageSpec} from conda-forge, but micromamba is not on PATH. ` +
          'Install it (https://mamba.readthedocs.io) and run this again.',
      );
    }
    const where = ['--root-prefix', path.join(CACHE, 'micromamba'), '--prefix', folder];
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    install('micromamba', ['create', '--yes', '--quiet', ...where, ...channel, packageSpec]);
  });
  return path.join(prefix, 'bin');
}

/** Installs those of the Debian packages that the machine lacks. */
export function installDebian(packages: string[]): void {
  if (packages.every(isInstalled)) {
    return;
  }
  locked('apt', () => {
    const missing = packages.filter((name) => !isInstalled(name));
    if (missing.length === 0) {
      return;
    }
    if (process.getuid?.() !== 0) {
      throw new Error(
        `Debian packages are missing. Run: sudo apt-get install ${missing.join(' ')}`,
      );
    }
    // An unreachable third-party source must not stop the install, which reports real trouble.
    spawnSync('apt-get', ['update']);
    const options = ['--yes', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=300'];
    install('apt-get', ['install', ...options, ...missing]);
  });
}

/**
 * Unpacks Debian packages, without their dependencies, and returns the root of the tree.
 * Nothing is installed, so no service starts and /etc stays as it is.
 */
export function unpackedDebian(packages: string[], suite = debianSuite()): string {
  return cached([suite, ...packages].join('+'), 'apt', (folder) => {
    const downloads = path.join(folder, '.downloads');
    fs.mkdirSync(downloads, { recursive: true });
    install('apt-get', [...privateAptLists(suite), 'download', ...packages], downloads);
    for (const archive of fs.readdirSync(downloads)) {
      install('dpkg', ['-x', path.join(downloads, archive), folder]);
    }
    fs.rmSync(downloads, { recursive: true });
  });
}

/** Fetches the package lists of a suite into the cache, and returns apt's options to use them. */
function privateAptLists(suite: string): string[] {
  const folder = path.join(CACHE, `apt-lists-${suite}`);
  for (const part of ['lists/partial', 'cache', 'empty']) {
    fs.mkdirSync(path.join(folder, part), { recursive: true });
  }
  const keyring = '[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]';
  const source = `deb ${keyring} ${debianMirror()} ${suite} main\n`;
  fs.writeFileSync(path.join(folder, 'sources.list'), source);
  const options = [
    `Dir::Etc::sourcelist=${folder}/sources.list`,
    `Dir::Etc::sourceparts=${folder}/empty`,
    `Dir::State::lists=${folder}/lists`,
    `Dir::Cache=${folder}/cache`,
  ].flatMap((option) => ['-o', option]);
  install('apt-get', [...options, 'update']);
  return options;
}

function debianSuite(): string {
  return /^VERSION_CODENAME=(\w+)/m.exec(fs.readFileSync('/etc/os-release', 'utf8'))?.[1] ?? '';
}

/** The mirror that the machine takes its own release from. Asking apt takes about a second. */
export function debianMirror(): string {
  const format = ['--no-release-info', '--format', '$(RELEASE) $(REPO_URI)'];
  const targets = spawnSync('apt-get', ['indextargets', ...format], { encoding: 'utf8' }).stdout;
  const uri = new RegExp(`^${debianSuite()} (\\S*debian\\S*)$`, 'm').exec(targets ?? '')?.[1];
  if (!uri) {
    throw new Error('This needs Debian, with a Debian mirror among the apt sources.');
  }
  return uri;
}

function isInstalled(name: string): boolean {
  const query = ['--show', '--showformat', '${db:Status-Status}', name];
  return spawnSync('dpkg-query', query, { encoding: 'utf8' }).stdout?.startsWith('installed');
}

/** Fills a folder of the cache once. An interrupted attempt leaves no mark and is redone. */
export function cached(name: string, lock: string, fill: (folder: string) => void): string {
  const folder = path.join(CACHE, name.replace(/[^\w.+-]/g, '-'));
  const done = path.join(folder, '.complete');
  if (!fs.existsSync(done)) {
    locked(lock, () => {
      if (!fs.existsSync(done)) {
        fs.rmSync(folder, { recursive: true, force: true });
        fill(folder);
        fs.writeFileSync(done, '');
      }
    });
  }
  return folder;
}

/** The lock belongs to our open file, so it outlives flock(1) and ends with this process. */
function locked(name: string, work: () => void): void {
  fs.mkdirSync(CACHE, { recursive: true });
  const lock = fs.openSync(path.join(CACHE, `${name}.lock`), 'w');
  try {
    if (spawnSync('flock', ['3'], { stdio: ['ignore', 'ignore', 'inherit', lock] }).status !== 0) {
      throw new Error('The real programs run only on Linux, with flock from util-linux on PATH.');
    }
    work();
  } finally {
    fs.closeSync(lock);
  }
}

function install(command: string, args: string[], cwd?: string): void {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const result = spawnSync(command, args, { cwd, env, encoding: 'utf8', maxBuffer: 1 << 28 });
  if (result.status !== 0) {
    const output = result.error?.message ?? `${result.stdout}${result.stderr}`.slice(-2000);
    throw new Error(`"${command} ${args.join(' ')}" failed:\n${output}`);
  }
}
