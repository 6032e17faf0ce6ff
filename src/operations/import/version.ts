import { errorAt } from '../../core/errors';
import { parseVersion, Version } from '../../core/version';
import { isKubeadmConfig } from '../../model/read/kinds';
import { Document } from '../../model/read/value';
import { parseRelease, releaseAt } from '../../model/release';
import {
  factsOf,
  NEWEST_RELEASED_MINOR,
  OLDEST_MINOR,
  RELEASED_MINORS,
  requireKubernetesVersion,
} from '../../upstream/minors';
import { Input, isControlPlane, isDump } from './input';
import { Notes, placeOf } from './notes';

export interface Release {
  /** What the constructs are given. */
  readonly version: Version;
  /** The cluster's own version, with its `v`, when the constructs cannot take that one. */
  readonly exact?: string;
  /** False when nothing says which minor it is. */
  readonly minorIsKnown: boolean;
}

const LAST_V1BETA2_MINOR = 21;
const ASK = 'Give the real one with --kubernetes-version.';

export function releaseOf(input: Input, asked: string | undefined, notes: Notes): Release {
  if (asked !== undefined) {
    const version = requireKubernetesVersion('import', 'the Kubernetes version', asked);
    return { version, minorIsKnown: true };
  }
  const stated =
    input.configs
      .filter(({ kind }) => kind === 'ClusterConfiguration')
      .sort((a, b) => Number(isDump(b)) - Number(isDump(a)))[0]
      ?.get('kubernetesVersion') ?? input.group.version;
  const full = /^v?(1\.\d+\.\d+\S*)$/.exec(stated?.string ?? '')?.[1];
  if (full && parseRelease(full)) {
    return supported(full, notes);
  }

  const label = releaseAt(stated);
  const seen = versionsInUse(input).find(({ minor }) => !label || minor === label.minor);
  const running = seen ? undefined : configWithImages(input);
  if (running) {
    throw errorAt(
      placeOf(running),
      `the files state no full version, and with a guess the app would change the images that run. ${ASK} Or add the dump of ds/kube-proxy.`,
    );
  }
  const guess = seen?.text ?? label?.text ?? `1.${newestMinorFor(input.configs)}.0`;
  const source = seen ? ', which the nodes or kube-proxy run' : '';
  notes.add('assumed', `The files state no full version. The app has ${guess}${source}. ${ASK}`);
  return { ...supported(guess, notes), minorIsKnown: (seen ?? label) !== undefined };
}

/** In a cluster that runs, a configuration whose images the app takes from the version. */
function configWithImages({ configs, daemonSet, isRunning }: Input): Document | undefined {
  const kinds = ['ClusterConfiguration', ...(daemonSet ? [] : ['KubeProxyConfiguration'])];
  return isRunning ? configs.find(({ kind }) => kinds.includes(kind)) : undefined;
}

function supported(text: string, notes: Notes): Release {
  const version = parseVersion(text) ?? (parseRelease(text) as Version);
  if (version.minor < OLDEST_MINOR) {
    const oldest = parseVersion(`1.${OLDEST_MINOR}.0`) as Version;
    notes.add(
      'assumed',
      `The library starts at ${oldest.text}, so the app writes the files of that release, and holds the control plane and kube-proxy at v${text}. Upgrade the cluster with kubeadm before you use them, then import it again.`,
    );
    return { version: oldest, exact: `v${text}`, minorIsKnown: true };
  }
  return { version, exact: version.text === text ? undefined : `v${text}`, minorIsKnown: true };
}

function versionsInUse({ nodes, daemonSet }: Input): Version[] {
  const image = daemonSet?.get('spec', 'template', 'spec', 'containers', 0, 'image').string;
  return [
    ...nodes
      .filter(isControlPlane)
      .map((node) => node.get('status', 'nodeInfo', 'kubeletVersion').string),
    /:(v[\d.]+)/.exec(image ?? '')?.[1],
  ].flatMap((text) => parseRelease(text) ?? []);
}

/** The last minor for which the files' kubeadm API was the current one. */
function newestMinorFor(configs: readonly Document[]): number {
  const api = configs.find(isKubeadmConfig)?.version;
  if (api === 'v1beta2') {
    return LAST_V1BETA2_MINOR;
  }
  const minors = RELEASED_MINORS.filter((minor) => factsOf({ minor }).kubeadmApi === api);
  return api ? Math.max(OLDEST_MINOR, ...minors) : NEWEST_RELEASED_MINOR;
}
