import { SourceFile } from './read/source';
import { Value } from './read/value';
import { readToml } from './toml';

export const CRI_PLUGIN = 'io.containerd.grpc.v1.cri';

/** containerd's config file, with the settings of its CRI plugin wherever that version keeps them. */
export class ContainerdConfig {
  /** `undefined` unless the file is TOML. */
  public static in(file: SourceFile): ContainerdConfig | undefined {
    const root = readToml(file);
    return root instanceof Value ? new ContainerdConfig(root) : undefined;
  }

  public readonly version: number;
  /** The tables for running pods and for pulling images. Before version 3 they are one. */
  public readonly runtime: Value;
  public readonly images: Value;

  constructor(public readonly root: Value) {
    this.version = root.get('version').number ?? 1;
    const plugins = root.get('plugins');
    const hasShortName = this.version < 2 && !plugins.get(CRI_PLUGIN).exists;
    const cri = plugins.get(hasShortName ? 'cri' : CRI_PLUGIN);
    this.runtime = this.version < 3 ? cri : plugins.get('io.containerd.cri.v1.runtime');
    this.images = this.version < 3 ? cri : plugins.get('io.containerd.cri.v1.images');
  }

  /** Other files may then set what this one leaves out. */
  public get hasImports(): boolean {
    return this.root.get('imports').items.length > 0;
  }

  /** The table of the runtime that pods get unless they name a class. */
  public get defaultRuntime(): Value {
    const containerd = this.runtime.get('containerd');
    return containerd.get('runtimes', containerd.get('default_runtime_name').string ?? 'runc');
  }

  public get sandboxImage(): Value {
    return this.version < 3
      ? this.images.get('sandbox_image')
      : this.images.get('pinned_images', 'sandbox');
  }
}
