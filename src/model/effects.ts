// What it takes for a change to reach a running host. Constructs declare it, `cluster.json`
// records it, and `plan` reads it from there.
import { createHash } from 'node:crypto';

/** What follows once a changed file is in place. With no field set, the copy is all it takes. */
export interface FileEffects {
  /** A step of the bootstrap script acts on it. */
  readonly rerunsBootstrap?: boolean;
  /** What that step restarts: systemd units, or `etcd` for its static pod. */
  readonly restarts?: string[];
  /** The unit that loads it as firewall rules, which must happen before new hosts join. */
  readonly reloadsFirewall?: string;
  /** It counts only when the host first boots, so a running host never gets it. */
  readonly firstBootOnly?: boolean;
  /** Shell commands that undo what it did, before it is deleted. */
  readonly onRemove?: string[];
  /** The units that must restart once it is deleted, if they run. */
  readonly restartsOnRemove?: string[];
}

/** One step of a host's bootstrap script. */
export interface StepEffects {
  /** It does nothing on a host that is in its cluster. */
  readonly firstBootOnly?: boolean;
  /** For any other step. A host runs its script again when that has a checksum which is new. */
  readonly checksum?: string;
  /** What it restarts when it first runs. */
  readonly restarts?: string[];
}

/** Trees are compared across releases, so how this is made must not change. */
export function stepChecksum(functionBody: string): string {
  return createHash('sha256').update(functionBody).digest('hex').slice(0, 12);
}
