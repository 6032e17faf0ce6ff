import { entryFrom } from './minors';

/** What a minor asks of the host below its kubelet. */
interface RuntimeFacts {
  /** The kubelet exits on cgroup v1, unless `failCgroupV1` is false. */
  readonly refusesCgroupV1: boolean;
  /** The oldest containerd that containerd's RELEASES.md lists for it. An older one may still work. */
  readonly listedContainerd?: string;
  /** New hosts get containerd 2, since Debian 12 and 13 both ship one older than the listed one. */
  readonly outgrowsDebian: boolean;
  /** With an older containerd, it does not run. */
  readonly requiredContainerd?: string;
}

const FACTS: Record<number, RuntimeFacts> = {
  27: { refusesCgroupV1: false, outgrowsDebian: false },
  32: { refusesCgroupV1: false, outgrowsDebian: false, listedContainerd: '1.6.36' },
  34: { refusesCgroupV1: false, outgrowsDebian: false, listedContainerd: '1.6.39' },
  35: { refusesCgroupV1: true, outgrowsDebian: true, listedContainerd: '1.7.28' },
  36: { refusesCgroupV1: true, outgrowsDebian: true, listedContainerd: '2.2' },
  // As the changelog of 1.37 announces: no containerd 1 answers the CRI call RuntimeConfig.
  38: {
    refusesCgroupV1: true,
    outgrowsDebian: true,
    listedContainerd: '2.2',
    requiredContainerd: '2.0',
  },
};

export function runtimeFactsOf({ minor }: { readonly minor: number }): RuntimeFacts {
  return entryFrom(FACTS, minor);
}

/** A release of the long-term branch, to which containerd supports a direct upgrade from 1.7. */
export const DEFAULT_CONTAINERD = '2.3.6';

/** Docker builds the package containerd.io. This has a folder for each distribution. */
export const CONTAINERD_REPOSITORY = 'https://download.docker.com/linux';
