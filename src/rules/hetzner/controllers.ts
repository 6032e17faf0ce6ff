import { cloudControllersOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { Container } from '../../model/workload';

export const BALANCERS = 'HCLOUD_LOAD_BALANCERS_';

export function hetznerControllersOf(cluster: ClusterModel): Container[] {
  return cloudControllersOf(cluster).filter(
    ({ flags }) => flags.value('cloud-provider') === 'hcloud',
  );
}

export function isOn(controller: Container, name: string, byDefault: boolean): boolean {
  return goBoolean(controller.envValue(name)) ?? byDefault;
}

/** An optional key of the Secret does not count: nothing says that it is there. */
export function hasNetwork(controller: Container): boolean {
  const network = controller.env('HCLOUD_NETWORK');
  const source = network?.get('valueFrom', 'secretKeyRef');
  return (
    Boolean(network?.get('value').text) || (!!source?.exists && !source.get('optional').boolean)
  );
}

/** By its variables. A flag may still turn the route controller off, which `makesRoutes` knows. */
export function hasRoutes(controller: Container): boolean {
  return hasNetwork(controller) && isOn(controller, 'HCLOUD_NETWORK_ROUTES_ENABLED', true);
}

export function makesRoutes(controller: Container): boolean {
  return (
    hasRoutes(controller) && goBoolean(controller.flags.value('configure-cloud-routes')) !== false
  );
}
