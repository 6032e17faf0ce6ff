import { JsonPatch } from 'cdk8s';
import { copy, Data } from '../core/data';
import { errorAt, ErrorContext } from '../core/errors';
import { requireArgument } from './options/check';

/**
 * A YAML document that is not an API object: a kubeadm or kubelet configuration, a static pod or
 * a chart's values.
 */
export abstract class ConfigDocument {
  /** Changes the finished document, after every option has been applied. The rules see the result. */
  public abstract addJsonPatch(...ops: JsonPatch[]): void;

  /** The document as it will be written. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- as in cdk8s's own toJson
  public abstract toJson(): any;
}

export function requirePatches(ops: JsonPatch[]): JsonPatch[] {
  return requireArgument('addJsonPatch', 'ops', { list: 'JsonPatch' }, ops);
}

/** Built at synthesis, so that it sees whatever was added after its construct was made. */
export class LazyDocument extends ConfigDocument {
  private readonly patches: JsonPatch[] = [];

  constructor(
    private readonly owner: ErrorContext,
    private readonly build: () => object,
    /** For fields that must follow others, which a patch may have changed. */
    private readonly finish: (patched: Data) => Data = (patched) => patched,
  ) {
    super();
  }

  public addJsonPatch(...ops: JsonPatch[]): void {
    this.patches.push(...requirePatches(ops));
  }

  public toJson(): Data {
    let document = copy(this.build()) as Data;
    for (const patch of this.patches) {
      try {
        document = JsonPatch.apply(document, patch);
      } catch {
        const { op, path } = patch._toJson();
        const kind = document.kind ?? 'document';
        const remedy = 'Check the path against toJson(), and add a missing parent first.';
        throw errorAt(this.owner, `the patch "${op} ${path}" does not fit the ${kind}. ${remedy}`);
      }
    }
    return this.finish(document);
  }
}
