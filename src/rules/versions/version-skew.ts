import { cloudControllersOf } from '../../model/addons';
import { imageVersion } from '../../model/images';
import { followsKubernetes, kubernetesMinorOf } from '../../upstream/cloud-controllers';
import { NEWEST_RELEASED_MINOR } from '../../upstream/minors';
import { Rule } from '../rule';

/** How far a program's minor may lie behind the API server's. */
function allowedLag(program: string): number {
  return program === 'kube-proxy' || program === 'kubelet' ? 3 : 1;
}

export const VERSION_SKEW: Rule = {
  id: 'version-skew',
  severity: 'error',
  breaks:
    "A component's image is newer than the API server, or older than the version skew policy allows.",
  fix: 'Upgrade the API servers first, and keep kube-proxy within three minors and the controllers within one.',
  check(cluster, report) {
    const pods = cluster.programs.flatMap(({ name, container }) =>
      container && name !== 'etcd' ? [container] : [],
    );
    const clouds = cloudControllersOf(cluster).filter(({ image }) => followsKubernetes(image));
    const apiServer = pods.find(({ program }) => program === 'kube-apiserver');
    const minor = (cluster.version ?? imageVersion(apiServer?.image))?.minor;
    if (minor === undefined) {
      return;
    }
    for (const container of [...pods, ...clouds]) {
      const { at, image, program } = container;
      const isCloud = clouds.includes(container);
      const version = imageVersion(image);
      const ownMinor = isCloud || version?.major === 1 ? kubernetesMinorOf(version) : undefined;
      const lag = ownMinor === undefined ? 0 : minor - ownMinor;
      const isApiServer = program === 'kube-apiserver';
      // Past the released minors there is no newer cloud controller to pick, and `newer-version` says so.
      const isStuck = isCloud && minor > NEWEST_RELEASED_MINOR;
      if (lag < (isApiServer ? -1 : 0) || (lag > allowedLag(program) && !isStuck)) {
        const how = lag < 0 ? 'newer than' : `${lag} minors older than`;
        const message = `The image of ${program} is ${version?.text}, ${how} the API server's 1.${minor}.`;
        report(at.get('image'), message, { severity: isCloud && lag > 0 ? 'warning' : 'error' });
      }
    }
  },
};
