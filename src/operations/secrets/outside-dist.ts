import * as path from 'node:path';
import { realPathOf } from '../../core/atomic';
import { Refusal } from '../../core/errors';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { isInside } from '../../model/load/file-set';

/**
 * Gives a check that refuses to write secrets where synthesis writes: that folder gets committed,
 * and `cdk8s synth` empties it. The check returns the real path.
 */
export function outsideDist(clusters: readonly ClusterFolder[]): (target: string) => string {
  const forbidden = new Set(
    clusters.flatMap((cluster) => [
      // These differ when the cluster's folder is a link.
      path.dirname(realPathOf(cluster.show())),
      realPathOf(path.dirname(path.resolve(cluster.show()))),
    ]),
  );
  return (target) => {
    const real = realPathOf(target);
    for (const dist of forbidden) {
      if (isInside(real, dist)) {
        throw new Refusal(
          `${target} lies inside ${dist}, where synthesis writes. Secrets must stay out of it: give --out a path outside that folder.`,
        );
      }
    }
    return real;
  };
}
