// Decides which containerd a host gets, and when one that is installed moves.
import { errorAt, ErrorContext, requireMatch } from '../../core/errors';
import { requirePublicUrl } from '../../core/url';
import { HOST_PATH } from '../../model/host-paths';
import {
  ANY_CONTAINERD,
  hasContainerd,
  hasNoContainerdBelow,
  KEEP_CONTAINERD,
} from '../../model/runtime';
import { CONTAINERD_REPOSITORY, DEFAULT_CONTAINERD, runtimeFactsOf } from '../../upstream/runtime';
import { RuntimeNeeds } from './floors';
import { OsFamily, PackageList, PackageNeeds, PinnedContainerd } from './os-family';

interface ContainerdChoice {
  /** What `cluster.json` records, so that `plan` can tell whether it moves. */
  readonly entry: string;
  /** Absent where the entry is a package like any other. */
  readonly source?: PackageList['containerd'];
}

export const IS_INSTALLED = 'command -v containerd >/dev/null';
const UNFINISHED = `${HOST_PATH.state}/containerd.unfinished`;

export function chooseContainerd(
  place: ErrorContext,
  os: OsFamily,
  { options, version, floors, hasOtherRuntime }: PackageNeeds & RuntimeNeeds,
): ContainerdChoice {
  const { containerdPackage, containerdVersion, containerdRepository, containerdKeyUrl } = options;
  const asksForRepository =
    (containerdVersion ?? containerdRepository ?? containerdKeyUrl) !== undefined;
  if (containerdPackage !== undefined) {
    if (asksForRepository) {
      throw errorAt(
        place,
        "hosts.containerdPackage comes from the host's own sources, so it cannot go with containerdVersion, containerdRepository or containerdKeyUrl. Remove it, or those.",
      );
    }
    const source = containerdPackage === ANY_CONTAINERD ? 'distribution' : undefined;
    return { entry: containerdPackage, source };
  }

  const pinned = (pin: string, staysIf: string): PinnedContainerd => ({
    version: pin,
    repository: requirePublicUrl(
      place,
      'hosts.containerdRepository',
      containerdRepository ?? CONTAINERD_REPOSITORY,
    ).replace(/\/$/, ''),
    keyUrl:
      containerdKeyUrl === undefined
        ? undefined
        : requirePublicUrl(place, 'hosts.containerdKeyUrl', containerdKeyUrl),
    staysIf,
  });
  if (containerdVersion !== undefined) {
    const remedy = `Use a full version, such as "${DEFAULT_CONTAINERD}".`;
    requireMatch(place, 'hosts.containerdVersion', containerdVersion, /^\d+\.\d+\.\d+$/, remedy);
    const source = pinned(containerdVersion, hasContainerd(containerdVersion));
    return { entry: `containerd.io=${containerdVersion}`, source };
  }
  if (floors.containerd) {
    const staysIf = `${IS_INSTALLED} && ${hasNoContainerdBelow(floors.containerd)}`;
    const source = pinned(DEFAULT_CONTAINERD, staysIf);
    return { entry: `${ANY_CONTAINERD}>=${floors.containerd}`, source };
  }
  // Beside another runtime, containerd only runs etcd-care's tools, and any will do for that.
  // Hosts that have a mirror for Kubernetes may well not reach Docker's repository.
  const isDistributionTooOld =
    runtimeFactsOf(version).outgrowsDebian && !hasOtherRuntime && !options.aptRepository;
  const isPinned = asksForRepository || isDistributionTooOld || !os.hasContainerd;
  return {
    entry: ANY_CONTAINERD,
    source: isPinned ? pinned(DEFAULT_CONTAINERD, IS_INSTALLED) : 'distribution',
  };
}

/**
 * Bash that installs containerd.io where that is due. Only a run with no arguments begins that, and
 * a plan allows it only inside a drain. Once `install` has begun, whichever run comes next finishes it.
 */
export function whenContainerdIsDue(
  { staysIf }: PinnedContainerd,
  download: string,
  install: string,
): string {
  const lines = [
    download.trim(),
    `install -D /dev/null ${UNFINISHED}`,
    install.trim(),
    'systemctl daemon-reload',
    'systemctl enable --quiet containerd.service',
    'systemctl restart containerd.service',
    `rm ${UNFINISHED}`,
  ];
  return `if [[ -e ${UNFINISHED} ]] || ! { (($# + \${${KEEP_CONTAINERD}:-0})) || { ${staysIf}; }; }; then
${lines.join('\n').replace(/^/gm, '  ')}
fi
`;
}
