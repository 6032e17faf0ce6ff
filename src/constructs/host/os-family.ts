import { ErrorContext } from '../../core/errors';
import { Version } from '../../core/version';
import { HostSetup } from '../../synth/host/draft';
import { HostOptions } from '../../synth/host/options';

export interface PackageNeeds {
  readonly version: Version;
  /** False on an etcd host, which runs only a kubelet. */
  readonly isNode: boolean;
  readonly options: HostOptions;
}

/** The package containerd.io, from a repository of its own. */
export interface PinnedContainerd {
  readonly version: string;
  /** With no slash at the end. */
  readonly repository: string;
  readonly keyUrl?: string;
  /** A shell test that holds where the containerd that is installed may stay. */
  readonly staysIf: string;
}

/** What one host installs. */
export interface PackageList {
  readonly kubernetes: string[];
  /** From the host's own sources, each with an optional `=version`. */
  readonly others: string[];
  /** `distribution` is for a host without one. Absent where `others` has it, or none is needed. */
  readonly containerd?: PinnedContainerd | 'distribution';
}

/** What differs between families of Linux distributions. */
export interface OsFamily {
  /** What a package may be called, with its optional `=version`. */
  readonly packagePattern: RegExp;
  /** Whether the distribution has a package `containerd`. */
  readonly hasContainerd: boolean;
  /** What a host needs besides Kubernetes and its runtime, by this family's names. */
  packages(isNode: boolean): string[];
  /** The URL of the Kubernetes packages, with a slash at its end. */
  repository(place: ErrorContext, needs: PackageNeeds): string;
  /**
   * Bash that installs and holds, at the pinned version, the Kubernetes packages that its arguments
   * name. With no arguments it installs the whole list. It finishes what an interrupted run began.
   */
  installScript(place: ErrorContext, needs: PackageNeeds, list: PackageList): string;
  /** What else must change on a host of this family, whoever installs its packages. */
  settings?(needs: PackageNeeds): HostSetup;
}
