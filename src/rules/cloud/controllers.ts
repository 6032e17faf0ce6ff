import { cloudControllersOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { Container } from '../../model/workload';
import { makesRoutes as hetznerMakesRoutes } from '../hetzner/controllers';

/** DigitalOcean's own manifest passes no `--cloud-provider`. */
export function cloudOf({ flags, program }: Container): string {
  return flags.value('cloud-provider') ?? program.replace('-cloud-controller-manager', '');
}

export function controllersFor(cluster: ClusterModel, cloud: string): Container[] {
  return cloudControllersOf(cluster).filter((controller) => cloudOf(controller) === cloud);
}

/** Routes are on by default, but come to nothing without the pod range. */
export function makesRoutes(controller: Container): boolean {
  const { flags } = controller;
  return cloudOf(controller) === 'hcloud'
    ? hetznerMakesRoutes(controller)
    : flags.has('cluster-cidr') && goBoolean(flags.value('configure-cloud-routes')) !== false;
}
