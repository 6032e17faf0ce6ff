import { Construct } from 'constructs';
import { mapStrings } from '../../core/data';
import { errorAt, invalid, requireList, requireMatch, requireOneOf } from '../../core/errors';
import { HOST_PATH } from '../../model/host-paths';
import { hasPlaceholder, placeholderName } from '../../model/placeholder';
import { HOST_ROLES } from '../../model/record';
import { assemblyOf } from '../../synth/assemblies';
import { SynthesizedFile, synthesizeFile } from '../../synth/host/file';
import { DeclaredHost } from '../../synth/host/host';
import { requireArgument, requirePlace, requireProps } from '../../synth/options/check';
import { addReactions, reactionsOf, removalEffects } from './reactions';

/** A file on a host. Give either `content` or `documents`. */
export interface HostFileOptions {
  /** The absolute path on the host. */
  readonly path: string;
  /**
   * The text of the file.
   *
   * @default - the YAML of documents
   */
  readonly content?: string;
  /**
   * The documents of a YAML file.
   *
   * @default - the file holds content
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- jsii's type for free-form data
  readonly documents?: any[];
  /**
   * How the values of placeholders in `content` are quoted: `shell`, `env`, `toml`, `yaml`, `json`,
   * or `text` for no quoting. With `verbatim`, what looks like a placeholder stays as it is.
   *
   * @default - what the path or the first line suggests, or else text
   */
  readonly format?: 'shell' | 'env' | 'toml' | 'yaml' | 'json' | 'text' | 'verbatim';
  /**
   * The permissions, in octal. Others may not read a file that has a placeholder inside longer text.
   *
   * @default - "0600" for a file with a placeholder, otherwise "0644"
   */
  readonly mode?: string;
  /**
   * The owner, as `user:group`.
   *
   * @default "root:root"
   */
  readonly owner?: string;
  /**
   * Whether it takes the place of a file that the library writes at the same path.
   *
   * @default false
   */
  readonly replace?: boolean;
  /**
   * The systemd units that restart when the file arrives, changes or leaves, such as
   * `containerd.service`. If the file is one of them in /etc/systemd/system, it is enabled too.
   *
   * @default - none
   */
  readonly restarts?: string[];
  /**
   * Bash commands that run when the file arrives or changes, such as `sysctl --system`. They run
   * before the restarts and, on a new host, before kubeadm.
   *
   * @default - none
   */
  readonly onChange?: string[];
}

/** Properties of `HostFile`: the file, and the hosts that get it. */
export interface HostFileProps extends HostFileOptions {
  /**
   * The names of the nodes, pools and etcd members that get the file.
   *
   * @default - every host, unless roles is given
   */
  readonly hosts?: string[];
  /**
   * The kinds of host that get the file: `control-plane`, `worker`, `pool` or `etcd`. `HostRole`
   * has these as constants.
   *
   * @default - every host, unless hosts is given
   */
  readonly roles?: string[];
}

/** A file of your own on the hosts of the enclosing cluster or chart. */
export class HostFile extends Construct {
  /**
   * Stands for a secret that `cdk8s-kubeadm render` fills in from `values` in the secrets file.
   * Use it anywhere in a file's `content`, in a string of its `documents`, or in a command.
   *
   * @param scope The cluster, or any construct in it.
   * @param name The key under `values`.
   * @param description What the value is, for whoever fills in the secrets file.
   */
  public static placeholder(scope: Construct, name: string, description: string): string {
    requireArgument('HostFile.placeholder', 'scope', 'Construct', scope);
    requireArgument(scope, 'the description of a placeholder', 'string', description);
    const remedy = 'Use letters, digits, "_" and "-", and begin with a letter.';
    requireMatch(scope, 'the name of a placeholder', name, /^[A-Za-z][\w-]*$/, remedy);
    return assemblyOf(scope).requestValue(name, description);
  }

  constructor(scope: Construct, id: string, props: HostFileProps) {
    super(...requirePlace('HostFile', scope, id));
    props = requireProps(this, 'HostFileProps', props);
    const { path, format, owner, hosts, roles } = props;
    const content = props.content ?? props.documents;
    if (content === undefined || (props.content !== undefined && props.documents)) {
      throw errorAt(this, 'give exactly one of content and documents.');
    }
    const reactions = reactionsOf(this, props);
    // The user data runs the script, whoever wrote it.
    const mode = props.mode ?? (path === HOST_PATH.bootstrapScript ? '0755' : undefined);
    const file = { path, content, format, mode, owner, effects: removalEffects(reactions) };
    requirePrivate(this, props.mode, synthesizeFile(file, this));
    const assembly = assemblyOf(this);
    const served = new Set<DeclaredHost>();
    const addTo = (host: DeclaredHost): void => {
      if (!served.has(host)) {
        served.add(host);
        if (props.replace) {
          host.replaceFile(this, file);
        } else {
          host.addFile(this, file);
        }
        host.derive((draft) => addReactions(draft, reactions));
      }
    };

    if (hosts) {
      requireList(this, 'hosts', hosts, '["cp-1"]').forEach((name) =>
        addTo(assembly.host(this, name)),
      );
    }
    if (roles || !hosts) {
      const wanted: readonly unknown[] = roles ?? HOST_ROLES;
      roles?.forEach((role) => requireOneOf<string>(this, 'a role', role, HOST_ROLES));
      assembly.onEveryHost((host) => wanted.includes(host.role) && addTo(host));
      const nobody = `${this.node.path}: no host gets ${path}. Name its hosts, or declare some.`;
      this.node.addValidation({ validate: () => (served.size === 0 ? [nobody] : []) });
    }
  }
}

/** A placeholder that is a whole file or value may be public, as a CA's certificate is. */
function requirePrivate(
  place: Construct,
  mode: string | undefined,
  { fill, text, documents }: SynthesizedFile,
): void {
  const withoutWholeValues = mapStrings(documents ?? text, (value) =>
    placeholderName(value) === undefined ? value : '',
  );
  if (fill && /[4-7]$/.test(mode ?? '') && hasPlaceholder(JSON.stringify(withoutWholeValues))) {
    const remedy =
      'Everyone on the host could read its secret. Use "0600" or "0700", or "0640" with an owner.';
    throw invalid(place, 'mode', mode, remedy);
  }
}
