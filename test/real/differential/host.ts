import * as fs from 'node:fs';
import { Http2Server } from 'node:http2';
import * as path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { load } from 'js-yaml';
import { etcdBin, installDebian, kubernetesBin } from '../../../projenrc/programs/install';
import { Network, Started } from '../../../projenrc/programs/isolated';
import { toYaml } from '../../../src/core/yaml';
import { HOST_PATH } from '../../../src/model/host-paths';
import { DEFAULT_PATH } from '../../../src/upstream/defaults';
import {
  CONFIG_FOLDER,
  hostFiles,
  NODE_ADDRESS,
  Program,
  RUNTIME_SOCKET,
  Trial,
  validTrial,
} from '../../support/trial';
import { serveEmptyRuntime } from './runtime';

export interface Verdict {
  readonly accepted: boolean;
  /** The end of what the program wrote. */
  readonly output: string;
}

/** Gives the programs empty folders in place of the machine's, with none of its sockets. */
const MOUNTS = `
  for folder in /run /var/lib /var/log /usr/libexec; do mount -t tmpfs none $folder; done
  mkdir -m 777 /run/etc /run/containerd /run/work
  cp /etc/passwd /etc/group /etc/os-release /etc/ld.so.cache /run/etc
  echo '127.0.0.1 localhost' > /run/etc/hosts
  touch /run/etc/resolv.conf
  mount --bind /run/etc /etc
  touch /run/kmsg
  mount --bind /run/kmsg /dev/kmsg
  mkdir -m 777 /etc/kubernetes ${CONFIG_FOLDER}
  cd /run/work`;

const PHASES: Partial<Record<Program, string[]>> = {
  'kube-apiserver': ['control-plane', 'apiserver'],
  'kube-controller-manager': ['control-plane', 'controller-manager'],
  'kube-scheduler': ['control-plane', 'scheduler'],
  etcd: ['etcd', 'local'],
  kubelet: ['kubelet-start', '--dry-run'],
};

/** The scheduler sets up its election only after it has read the cluster. */
const NEEDS: Partial<Record<Program, Program[]>> = {
  'kube-apiserver': ['etcd'],
  'kube-scheduler': ['etcd', 'kube-apiserver'],
};

/** What a program writes once its start-up checks are behind it. The others answer a probe. */
const STARTED: Partial<Record<Program, RegExp>> = {
  'kube-controller-manager': /attempting to acquire leader lease/i,
  'kube-scheduler': /attempting to acquire leader lease/i,
  // The second comes from the kubelet's main loop, which needs root, and may be written first.
  kubelet: /Started kubelet|Failed to initialize internal modules/,
  'kube-proxy': /Wrote configuration/,
};
/** Signs that a program will not do its work, although it has not exited yet. */
const STUCK =
  /lenient decoding|(createTransport failed|failed to list \*v1\.StatefulSet).*(refused|unreachable|missing port|unknown port|lookup|x509|too many colons)/;
const PATIENCE = 150_000;
/** Asking before this would only take processor time from the program. */
const LISTENS = /Serving securely|serving metrics/;

/** One control-plane host in namespaces, on which nothing runs with root's rights. */
export class Host {
  public static async create(version: string): Promise<Host> {
    installDebian(['curl']);
    const folders = { kubernetes: kubernetesBin(version), etcd: etcdBin(version) };
    const network = await Network.create([NODE_ADDRESS], MOUNTS);
    const host = new Host(network, folders, await serveEmptyRuntime(network.path(RUNTIME_SOCKET)));
    host.write(validTrial('kubeadm', version));
    for (const phase of ['certs', 'kubeconfig']) {
      const { status, output } = await host.kubeadm('init', 'phase', phase, 'all').ended;
      if (status !== 0) {
        await host.close();
        throw new Error(`kubeadm could not prepare the host: ${output}`);
      }
    }
    return host;
  }

  private readonly services = new Map<Program, Started>();

  private constructor(
    private readonly network: Network,
    private readonly folders: { kubernetes: string; etcd: string },
    private readonly runtime: Http2Server,
  ) {}

  /** Lets kubeadm turn the trial into a command line, and starts the program with it. */
  public async ask(trial: Trial): Promise<Verdict> {
    await this.prepareServices(trial);
    this.write(trial);
    const phase = PHASES[trial.program];
    const kubeadm = await this.kubeadm(
      ...(phase ? ['init', 'phase', ...phase] : ['config', 'validate']),
    ).ended;
    // Only `config validate` fails on an unknown field. The phases warn, and drop the setting.
    const understood = kubeadm.status === 0 && !/unknown field/.test(kubeadm.stderr);
    if (trial.program === 'kubeadm' || !understood) {
      return { accepted: understood, output: kubeadm.stderr };
    }
    const { args, probe } = this.commandOf(trial);
    const started = this.start(trial.program, args);
    const accepted = await this.comesUp(
      started,
      (args.includes('--leader-elect=false') ? /Serving securely/ : STARTED[trial.program]) ??
        probe!,
    );
    await started.stop();
    return { accepted, output: started.output.slice(-20_000) };
  }

  public async close(): Promise<void> {
    await this.network.close();
    this.runtime.close();
  }

  private commandOf(trial: Trial): { args: string[]; probe?: string } {
    if (trial.program === 'kubelet') {
      const folder = this.network.path('/run/work/dry');
      const names = fs.readdirSync(folder, { recursive: true }) as string[];
      const find = (file: string) => names.find((name) => path.basename(name) === file)!;
      const environment = fs.readFileSync(path.join(folder, find('kubeadm-flags.env')), 'utf8');
      const flags: string = JSON.parse(environment.slice(environment.indexOf('=') + 1));
      const config = `--config=/run/work/dry/${find('config.yaml')}`;
      return {
        args: [
          config,
          '--kubeconfig=/etc/kubernetes/kubelet.conf',
          ...flags.split(/\s+/).filter(Boolean),
        ],
      };
    }
    if (trial.program === 'kube-proxy') {
      const config = toYaml(trial.documents.KubeProxyConfiguration);
      fs.writeFileSync(this.network.path('/run/work/proxy.yaml'), config);
      const args = trial.proxyArgs.length > 0 ? trial.proxyArgs : ['--config=proxy.yaml'];
      // This makes it stop after validation, before it would touch the firewall.
      return { args: [...args, '--write-config-to=checked.yaml'] };
    }
    const file = this.network.path(`${DEFAULT_PATH.staticPods}/${trial.program}.yaml`);
    const [container] = (load(fs.readFileSync(file, 'utf8')) as any).spec.containers;
    const { scheme, host = NODE_ADDRESS, port, path: route } = container.livenessProbe.httpGet;
    const number =
      container.ports?.find((named: any) => named.name === port)?.containerPort ?? port;
    const probe = `${scheme}://${host.includes(':') ? `[${host}]` : host}:${number}${route}`;
    return { args: container.command.slice(1), probe };
  }

  private async comesUp(started: Started, signOrProbe: RegExp | string): Promise<boolean> {
    const sign = signOrProbe instanceof RegExp ? signOrProbe : undefined;
    // A kubelet carries on when it cannot reach a tracing endpoint.
    const stuck = sign === STARTED.kubelet ? /lenient decoding/ : STUCK;
    let idle = 0;
    const deadline = Date.now() + PATIENCE;
    for (let ended = false; !ended && Date.now() < deadline && !stuck.test(started.output);) {
      ended = !started.running;
      if (sign?.test(started.output)) {
        return true;
      }
      if (!sign && !ended && (LISTENS.test(started.output) || ++idle % 20 === 0)) {
        const status = await this.probe(signOrProbe as string);
        // 403 passes once the API server has created its default roles, and 401 never does.
        if (status === '200' || status === '401' || status === '400') {
          return status === '200';
        }
      }
      await Promise.race([delay(sign ? 30 : 150), started.ended]);
    }
    return false;
  }

  private async probe(url: string): Promise<string> {
    const quiet = ['--silent', '--output', '/dev/null', '--write-out', '%{http_code}'];
    const args = [...quiet, '--insecure', '--globoff', '--max-time', '5', url];
    return (await this.network.start('curl', args).ended).stdout;
  }

  /** Runs what the program needs beside it, and nothing whose ports it would want. */
  private async prepareServices({ program, version }: Trial): Promise<void> {
    const service = this.services.get(program);
    if (service) {
      await Promise.all([service.stop(), this.services.get('kube-apiserver')?.stop()]);
      [program, 'kube-apiserver' as const].forEach((name) => this.services.delete(name));
    }
    for (const name of (NEEDS[program] ?? []).filter((one) => !this.services.has(one))) {
      const trial = validTrial(name, version);
      this.write(trial);
      await this.kubeadm('init', 'phase', ...PHASES[name]!).ended;
      const { args, probe } = this.commandOf(trial);
      const storage = name === 'etcd' ? ['--data-dir=/run/storage', '--unsafe-no-fsync'] : [];
      const started = this.start(name, [...args, ...storage]);
      this.services.set(name, started);
      if (!(await this.comesUp(started, probe!))) {
        throw new Error(`${name} did not start: ${started.output.slice(-2000)}`);
      }
    }
  }

  /** Clears what the last trial left, and puts this one's files in place. */
  private write(trial: Trial): void {
    for (const folder of [
      '/var/lib',
      '/var/log',
      '/run/work',
      DEFAULT_PATH.staticPods,
      CONFIG_FOLDER,
    ]) {
      const outside = this.network.path(folder);
      for (const name of fs.existsSync(outside) ? fs.readdirSync(outside) : []) {
        fs.rmSync(path.join(outside, name), { recursive: true });
      }
    }
    for (const [file, text] of hostFiles(trial)) {
      fs.writeFileSync(this.network.path(file), text);
    }
  }

  private kubeadm(...args: string[]): Started {
    return this.start('kubeadm', [...args, '--config', HOST_PATH.kubeadmConfig]);
  }

  private start(program: Program, args: string[]): Started {
    const folder = program === 'etcd' ? this.folders.etcd : this.folders.kubernetes;
    const env = { KUBEADM_INIT_DRYRUN_DIR: '/run/work/dry', GOGC: '400' };
    return this.network.start(path.join(folder, program), args, { env, unprivileged: true });
  }
}
