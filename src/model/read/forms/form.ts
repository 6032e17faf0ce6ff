import { Unchecked } from '../../../core/finding';
import { LIMITS } from '../limits';
import { Origin, SourceFile } from '../source';
import { Document, Value } from '../value';
import { UNKNOWN } from '../variables';

/** A way of keeping kubeadm's configuration inside another tool's files. */
export interface Form {
  /** Only files whose text matches are parsed for it. */
  readonly hint: RegExp;
  /** Gets the documents of all those files, since one cluster may be spread over several. */
  extract(documents: readonly Document[], reading: Reading): Extract[];
}

/** The files that one cluster or one machine would have. */
export interface Extract {
  /** The documents that describe them. */
  readonly holders: readonly Document[];
  readonly files: readonly SourceFile[];
  /** A machine's files are still to be matched with a cluster among the other input. */
  readonly isMachine?: boolean;
  readonly version?: Value;
}

/** The `discovery.bootstrapToken` of a join, where the tool fills it in. */
export const UNKNOWN_TOKEN = { token: UNKNOWN, apiServerEndpoint: UNKNOWN, caCertHashes: UNKNOWN };

/** What the forms share while they read. */
export class Reading {
  public readonly unread: Unchecked[] = [];
  private bytesLeft = LIMITS.bytes;

  constructor(public readonly textOf: (holder: Document) => string) {}

  /** Lists something that is left out. The message never quotes a value. */
  public skip(at: Value, message: string): void {
    const { file, line } = at.locate();
    this.unread.push({ file, message: `Line ${line}: ${message}` });
  }

  /** `undefined` for what is not gzip, or would take all files together past the size limit. */
  public gunzip(packed: Buffer): Buffer | undefined {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- few inputs are compressed
    const { gunzipSync } = require('node:zlib') as typeof import('node:zlib');
    try {
      const bytes = gunzipSync(packed, { maxOutputLength: this.bytesLeft });
      this.bytesLeft -= bytes.length;
      return bytes;
    } catch {
      return undefined;
    }
  }
}

export function innerFile(holder: Document, origin: Origin, text: string = ''): SourceFile {
  return { path: `${holder.file}#${origin.host}${origin.path}`, text, origin };
}
