import { unique } from '../../core/collections';
import { HOST_PATH } from '../../model/host-paths';
import { Machine } from '../../model/load/stored-cluster';

/** The functions that do nothing on a host that is in its cluster. */
const ONLY_AT_FIRST_BOOT =
  /^(install_packages|found_cluster|join_cluster|apply_manifests|link_kube_vip_kubeconfig|wait_for_etcd|retry|on_change)$/;

/** What a host's bootstrap script does when it runs again. */
export class BootstrapScript {
  private static readonly byText = new Map<string, BootstrapScript>();

  public static of({ files }: Machine): BootstrapScript {
    const text = files.get(HOST_PATH.bootstrapScript)?.source.text ?? '';
    const script = this.byText.get(text) ?? new BootstrapScript(text);
    this.byText.set(text, script);
    return script;
  }

  private readonly bodies: Map<string, string>;

  private constructor(text: string) {
    const functions = [...text.matchAll(/^(\w+)\(\) \{\n(.*?)^\}$/gms)];
    const live = functions.filter(([, name]) => !ONLY_AT_FIRST_BOOT.test(name));
    this.bodies = new Map(live.map(([, name, body]) => [name, body]));
  }

  /** Whether it does anything that an older script has not done. */
  public goesBeyond(older: BootstrapScript): boolean {
    return [...this.bodies].some(([name, body]) => older.bodies.get(name) !== body);
  }

  public reads(path: string): boolean {
    return [...this.bodies.values()].some((body) => mentions(body, path));
  }

  /** The systemd units that it restarts when that file has changed. */
  public unitsReading(path: string): string[] {
    const bodies = [...this.bodies.values()].filter((body) => mentions(body, path));
    return unique(bodies.flatMap((body) => /restart_unit ([\w.@-]+)/.exec(body)?.[1] ?? []));
  }
}

/** Whether a script, a unit or a flag names exactly that path. */
export function mentions(text: string, path: string): boolean {
  return text.includes(path) && text.split(/[\s"'<>();]+|[=,](?=\/)/).includes(path);
}
