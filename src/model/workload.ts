import { posix } from 'node:path';
import { DEFAULT_PATH } from '../upstream/defaults';
import { ClusterFile, HostFolder } from './cluster-files';
import { commandFlags, FlagSet } from './flags';
import { Document, Value } from './read/value';

const TEMPLATED = ['DaemonSet', 'Deployment', 'StatefulSet'];

/** A path in a container, and what is mounted there. */
export interface Mount {
  /** The volume's. */
  readonly name?: string;
  readonly mountPath: string;
  /** Absent for a volume that does not come from the host. */
  readonly hostPath?: string;
  /** The `type` of the host path, such as `File` or `DirectoryOrCreate`. */
  readonly pathType?: string;
  readonly readOnly: boolean;
  /** Absent for the mounts that kubeadm adds by itself. */
  readonly at?: Value;
}

export class Container {
  public readonly image: string;
  public readonly flags: FlagSet;
  /** The base name of its command or, when it has none, of its image. */
  public readonly program: string;

  constructor(
    public readonly at: Value,
    public readonly workload: Workload,
  ) {
    const words = [...at.get('command').items, ...at.get('args').items];
    this.image = at.get('image').string ?? '';
    this.flags = commandFlags(words);
    this.program = posix.basename(at.get('command', 0).string ?? this.image).replace(/[:@].*/, '');
  }

  /** The entry of `env` with that name. */
  public env(name: string): Value | undefined {
    return this.at.get('env').items.find((entry) => entry.get('name').string === name);
  }

  /** The literal value of a variable. */
  public envValue(name: string): string | undefined {
    return this.env(name)?.get('value').text;
  }

  public get mounts(): Mount[] {
    return mountsOf(this.at, this.workload.pod);
  }
}

/** `pod` is the `spec` that the container is in. */
export function mountsOf(container: Value, pod: Value): Mount[] {
  return container.get('volumeMounts').items.map((at) => {
    const host = volumeOf(pod, at.get('name').string)?.get('hostPath');
    const hostPath = host?.get('path').string;
    return {
      name: at.get('name').string,
      mountPath: at.get('mountPath').string ?? '',
      hostPath: hostPath && posix.join(hostPath, at.get('subPath').string ?? ''),
      pathType: host?.get('type').string,
      readOnly: at.get('readOnly').boolean ?? false,
      at,
    };
  });
}

export function volumeOf(pod: Value, name: string | undefined): Value | undefined {
  return pod.get('volumes').items.find((volume) => volume.get('name').string === name);
}

/** A Pod, or an object with a pod template. */
export class Workload {
  public static in(file: ClusterFile): Workload[] {
    return (file.role === 'patch' ? [] : file.documents)
      .filter(({ kind, group }) => (group === 'apps' ? TEMPLATED.includes(kind) : kind === 'Pod'))
      .map((document) => new Workload(document, file));
  }

  /** The pod's `spec`. */
  public readonly pod: Value;
  public readonly containers: Container[];
  public readonly host?: HostFolder;
  /** Whether a kubelet runs it from a file, with no API server involved. */
  public readonly isStatic: boolean;

  private constructor(
    public readonly document: Document,
    file: ClusterFile,
  ) {
    const isPod = document.kind === 'Pod';
    this.pod = isPod ? document.get('spec') : document.get('spec', 'template', 'spec');
    this.containers = this.pod.get('containers').items.map((at) => new Container(at, this));
    this.host = file.host;
    const hasStaticProgram = this.containers.some(({ program }) =>
      /^(etcd|kube-(apiserver|controller-manager|scheduler|vip))$/.test(program),
    );
    this.isStatic =
      isPod &&
      (file.hostPath?.startsWith(`${DEFAULT_PATH.staticPods}/`) ??
        (file.role === 'plain' && hasStaticProgram));
  }

  /** How a message names it: `DaemonSet kube-proxy`. */
  public get title(): string {
    return `${this.document.kind} ${this.document.name ?? '(unnamed)'}`;
  }

  public get hostNetwork(): boolean {
    return this.pod.get('hostNetwork').boolean === true;
  }

  public volume(name: string | undefined): Value | undefined {
    return volumeOf(this.pod, name);
  }
}
