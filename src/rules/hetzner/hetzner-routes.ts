import { calicoInstallationsOf, helmValuesOf } from '../../model/addons';
import { rangesIn } from '../../model/ranges';
import { Rule } from '../rule';
import { hetznerControllersOf, hasRoutes, isOn, makesRoutes } from './controllers';

export const HETZNER_ROUTES: Rule = {
  id: 'hetzner-routes',
  severity: 'error',
  breaks:
    "Routes are on, but Hetzner's controller cannot create them with Robot servers or without an IPv4 cluster CIDR. It is a warning if the CNI uses native routing and routes are off.",
  fix: "Set the controller's --cluster-cidr, or set HCLOUD_NETWORK_ROUTES_ENABLED=false and use an overlay network.",
  check(cluster, report) {
    for (const controller of hetznerControllersOf(cluster)) {
      const flag = controller.flags.get('cluster-cidr');
      const robot = controller.env('ROBOT_ENABLED');
      const hasIpv4 =
        flag &&
        (flag.value === undefined ||
          rangesIn('', flag.value, flag.at).some(({ cidr }) => cidr.family === 'IPv4'));
      if (robot && hasRoutes(controller) && isOn(controller, 'ROBOT_ENABLED', false)) {
        report(
          robot,
          'ROBOT_ENABLED cannot be combined with network routes. The controller exits.',
          { remedy: 'Set HCLOUD_NETWORK_ROUTES_ENABLED=false, and use an overlay network.' },
        );
      } else if (makesRoutes(controller) && !hasIpv4) {
        report(
          flag?.at ?? controller.at.get('args'),
          'Routes are on, but the controller has no IPv4 --cluster-cidr.',
        );
      }
      const native = [
        ...helmValuesOf(cluster, 'cilium').map((values) => values.get('routingMode')),
        ...calicoInstallationsOf(cluster).flatMap((installation) =>
          installation
            .get('calicoNetwork', 'ipPools')
            .items.map((pool) => pool.get('encapsulation')),
        ),
      ].find(({ string }) => string === 'native' || string === 'None');
      if (native && !makesRoutes(controller)) {
        report(
          native,
          "The CNI routes natively, but Hetzner's controller makes no routes, so pods on different nodes cannot meet.",
          {
            remedy: 'Give the controller a network and turn its routes on, or use a tunnel.',
            severity: 'warning',
          },
        );
      }
    }
  },
};
