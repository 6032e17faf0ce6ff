import { containsCidr, containsIp, overlaps, parseCidr } from '../../core/address';
import { rangesOf } from '../../model/ranges';
import { Rule } from '../rule';
import { hetznerControllersOf, isOn, makesRoutes } from './controllers';

const PRIVATE_IPV4 = /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)/;

export const HETZNER_NETWORK: Rule = {
  id: 'hetzner-network',
  severity: 'error',
  breaks:
    "A pod or service range overlaps a subnet of the Hetzner network, or a routed pod range or a node's address lies outside that network. Routes are refused, or the node is never initialized.",
  fix: 'Keep nodes in the subnets, and the pod range inside the network but outside its subnets.',
  check(cluster, report) {
    const cloud = cluster.record?.cloud;
    const network = parseCidr(cloud?.networkCidr);
    const subnets = (cloud?.subnetCidrs ?? []).flatMap((text) => parseCidr(text) ?? []);
    const { pods, services } = rangesOf(cluster);
    for (const controller of hetznerControllersOf(cluster)) {
      for (const { cidr, at, title } of [...pods, ...services]) {
        const subnet = subnets.find((other) => overlaps(cidr, other));
        if (subnet) {
          report(at, `${title} overlaps the Hetzner subnet ${subnet.text}.`);
        }
      }
      if (!network) {
        if (makesRoutes(controller)) {
          cluster.unchecked.add(
            "The Hetzner network's range is not stated, so the pod range was not checked against it.",
          );
        }
        continue;
      }
      for (const { cidr, at, title } of makesRoutes(controller) ? pods : []) {
        if (cidr.family === 'IPv4' && !containsCidr(network, cidr)) {
          report(
            at,
            `${title} lies outside the Hetzner network ${network.text}, so its routes are refused.`,
          );
        }
      }
      for (const node of isOn(controller, 'ROBOT_ENABLED', false) ? [] : cluster.nodes) {
        // A public address is one that the provider reports too.
        const stray = node.addresses.find(
          ({ ip }) => PRIVATE_IPV4.test(ip.text) && !containsIp(network, ip),
        );
        if (stray) {
          report(
            stray.at,
            `The private address ${stray.ip.text} of ${node.title} lies outside the Hetzner network ${network.text}.`,
          );
        }
      }
    }
  },
};
