import type { kubelet } from '../../../imports';
import { mapStrings } from '../../core/data';
import { errorAt, ErrorContext, requireMatch } from '../../core/errors';
import { requireHostPath } from '../../core/paths';
import { toHostYaml } from '../../core/yaml';
import { placeholderName } from '../../model/placeholder';
import { FileRecord, HostRole } from '../../model/record';
import { BootstrapStep } from './script';

/** Text, or the documents of a YAML file. */
export type Content = string | readonly object[];

export interface FileSpec {
  readonly path: string;
  /** A function is called at synthesis, and may return `undefined` for no file. */
  readonly content: Content | (() => Content | undefined);
  /** By default 0600 for a file with placeholders, otherwise 0644. */
  readonly mode?: string;
  readonly owner?: string;
}

export interface RenderedHostFile extends FileRecord {
  readonly path: string;
  readonly text: string;
  readonly documents?: readonly object[];
}

/** The files and bootstrap steps of one machine, or of every machine of a pool. */
export class DeclaredHost {
  public role?: HostRole;
  public addresses: string[] = [];
  /** The kubelet settings that this host has on top of the cluster's. */
  public kubeletConfig?: kubelet.KubeletConfiguration;
  public readonly steps: BootstrapStep[] = [];
  private readonly files = new Map<string, FileSpec>();
  private readonly replaced = new Set<string>();

  constructor(
    public readonly name: string,
    /** Who first named this host. */
    public readonly origin: ErrorContext,
  ) {}

  /** Whether the host is a Node of the cluster, which an etcd host is not. */
  public get isNode(): boolean {
    return this.role !== undefined && this.role !== 'etcd';
  }

  public addFile(place: ErrorContext, file: FileSpec): void {
    if (this.replaced.has(file.path)) {
      return;
    }
    requireHostPath(place, 'path', file.path);
    if (file.mode !== undefined) {
      requireMatch(place, 'mode', file.mode, /^0[0-7]{3}$/, 'Use octal text, such as "0644".');
    }
    if (file.owner !== undefined) {
      const remedy = 'Use "user:group", such as "root:adm".';
      requireMatch(place, 'owner', file.owner, /^[a-z_][\w-]*:[a-z_][\w-]*$/, remedy);
    }
    for (const other of this.files.keys()) {
      if (isWithin(file.path, other) || isWithin(other, file.path)) {
        const remedy = 'Choose another path, or change that file through its options or a patch.';
        throw errorAt(place, `${file.path} clashes with ${other} on "${this.name}". ${remedy}`);
      }
    }
    this.files.set(file.path, file);
  }

  /** Adds a file that wins over any other at its path, added earlier or later. */
  public replaceFile(place: ErrorContext, file: FileSpec): void {
    this.files.delete(file.path);
    this.replaced.delete(file.path);
    this.addFile(place, file);
    this.replaced.add(file.path);
  }

  public addStep(step: BootstrapStep): void {
    this.steps.push(step);
  }

  public renderFiles(): RenderedHostFile[] {
    return [...this.files.values()].flatMap((file) => {
      const content = typeof file.content === 'function' ? file.content() : file.content;
      return content === undefined ? [] : [renderFile(file, content)];
    });
  }
}

export function renderFile(file: Omit<FileSpec, 'content'>, content: Content): RenderedHostFile {
  const { path, owner } = file;
  if (typeof content === 'string') {
    const fill = placeholderName(content) === undefined ? undefined : 'whole';
    return {
      path,
      owner,
      fill,
      mode: file.mode ?? (fill ? '0600' : '0644'),
      text: content,
    };
  }
  let fill: 'yaml' | undefined;
  const documents = mapStrings(content, (text) => {
    fill ??= placeholderName(text) === undefined ? undefined : 'yaml';
    return text;
  });
  const mode = file.mode ?? (fill ? '0600' : '0644');
  return { path, owner, fill, mode, documents, text: toHostYaml(...documents) };
}

function isWithin(path: string, parent: string): boolean {
  return path.startsWith(parent) && (path.length === parent.length || path[parent.length] === '/');
}
