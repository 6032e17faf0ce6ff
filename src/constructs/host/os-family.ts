import { ErrorContext } from '../../core/errors';
import { Version } from '../../core/version';
import { HostOptions } from '../../synth/host/options';

export interface PackageNeeds {
  readonly version: Version;
  /** False on an etcd host, which runs only a kubelet. */
  readonly isNode: boolean;
  readonly options: HostOptions;
}

/** What differs between families of Linux distributions. */
export interface OsFamily {
  /** What a host needs besides Kubernetes' own packages, by this family's names. */
  packages(place: ErrorContext, needs: PackageNeeds): string[];
  /**
   * Bash that installs and holds, at the pinned version, the Kubernetes packages that its arguments
   * name. With no arguments it installs `others`, and then all of `kubernetes`.
   */
  installScript(
    place: ErrorContext,
    needs: PackageNeeds,
    kubernetes: string[],
    others: string[],
  ): string;
}
