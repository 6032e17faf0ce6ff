import { containsCidr, containsIp, overlaps, parseCidr } from '../../core/address';
import { compareVersions, parseVersion, Version } from '../../core/version';
import { ClusterModel, Container, goBoolean } from '../model';
import { imageVersion } from '../model/images';
import { cloudControllersOf, helmValuesOf } from '../model/pieces';
import { rangesIn, rangesOf } from '../model/ranges';
import { settingsOf } from '../model/settings';
import { Rule } from '../rule';

/** Older releases crash on the provider's API as it is today. */
const OLDEST_WORKING = parseVersion('1.30.1') as Version;
const BALANCERS = 'HCLOUD_LOAD_BALANCERS_';
const BOOLEAN =
  /^(HCLOUD|ROBOT)_(.*_)?(ENABLED|DEBUG|DISABLE_\w+|USE_PRIVATE_IP|USES_PROXYPROTOCOL|FORWARD_INTERNAL_IPS)$/;
const DURATION = /^(HCLOUD|ROBOT)_.*_(INTERVAL|TIMEOUT|MAX_AGE|WAIT_TIME)$/;
const CHOICES = new Map([
  ['HCLOUD_INSTANCES_ADDRESS_FAMILY', ['ipv4', 'ipv6', 'dualstack']],
  [`${BALANCERS}ALGORITHM_TYPE`, ['round_robin', 'least_connections']],
]);

function controllersOf(cluster: ClusterModel): Container[] {
  return cloudControllersOf(cluster).filter(
    ({ flags }) => flags.value('cloud-provider') === 'hcloud',
  );
}

function isOn(controller: Container, name: string, byDefault: boolean): boolean {
  return goBoolean(controller.envValue(name)) ?? byDefault;
}

/** An optional key of the Secret does not count: nothing says that it is there. */
function hasNetwork(controller: Container): boolean {
  const network = controller.env('HCLOUD_NETWORK');
  const source = network?.get('valueFrom', 'secretKeyRef');
  return (
    Boolean(network?.get('value').text) || (!!source?.exists && !source.get('optional').boolean)
  );
}

function hasRoutes(controller: Container): boolean {
  return hasNetwork(controller) && isOn(controller, 'HCLOUD_NETWORK_ROUTES_ENABLED', true);
}

function makesRoutes(controller: Container): boolean {
  return (
    hasRoutes(controller) && goBoolean(controller.flags.value('configure-cloud-routes')) !== false
  );
}

function wantedForm(name: string, value: string): string | undefined {
  const choices = CHOICES.get(name);
  if (BOOLEAN.test(name)) {
    return goBoolean(value) === undefined ? 'true or false' : undefined;
  }
  if (DURATION.test(name)) {
    return /^(|0|([\d.]+(ns|us|µs|ms|s|m|h))+)$/.test(value)
      ? undefined
      : 'a duration with a unit, such as 10s';
  }
  return choices && value !== '' && !choices.includes(value)
    ? `one of ${choices.join(', ')}`
    : undefined;
}

export const HETZNER_RULES: Rule[] = [
  {
    id: 'hetzner-routes',
    severity: 'error',
    breaks:
      "Hetzner's controller is to make pod routes but cannot: with Robot servers, or without an IPv4 cluster CIDR. Or the CNI routes natively and no routes are made, which is a warning.",
    fix: 'Give it --cluster-cidr, or set HCLOUD_NETWORK_ROUTES_ENABLED=false and use an overlay network.',
    check(cluster, report) {
      for (const controller of controllersOf(cluster)) {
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
            {
              remedy: 'Set HCLOUD_NETWORK_ROUTES_ENABLED=false, and use an overlay network.',
            },
          );
        } else if (makesRoutes(controller) && !hasIpv4) {
          report(
            flag?.at ?? controller.at.get('args'),
            'Routes are on, but the controller has no IPv4 --cluster-cidr.',
          );
        }
        const native = [
          ...helmValuesOf(cluster, 'cilium').map((values) => values.get('routingMode')),
          ...helmValuesOf(cluster, 'calico').flatMap((values) =>
            values
              .get('installation', 'calicoNetwork', 'ipPools')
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
  },
  {
    id: 'hetzner-network',
    severity: 'error',
    breaks:
      "A pod or service range overlaps a subnet of the Hetzner network, a routed pod range lies outside that network, or a node's address does. Routes are refused, or the node is never initialized.",
    fix: 'Keep nodes in the subnets, and the pod range inside the network but outside its subnets.',
    check(cluster, report) {
      const cloud = cluster.record?.cloud;
      const network = parseCidr(cloud?.networkCidr);
      const subnets = (cloud?.subnetCidrs ?? []).flatMap((text) => parseCidr(text) ?? []);
      const { pods, services } = rangesOf(cluster);
      for (const controller of controllersOf(cluster)) {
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
            ({ ip }) =>
              /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)/.test(ip.text) &&
              !containsIp(network, ip),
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
  },
  {
    id: 'hetzner-settings',
    severity: 'error',
    breaks:
      "Hetzner's controller exits: a variable has a value that it cannot parse, both a location and a network zone are set, or the release is older than v1.30.1.",
    fix: 'Correct the variable, or remove it.',
    check(cluster, report) {
      for (const controller of controllersOf(cluster)) {
        const version = imageVersion(controller.image);
        if (version && compareVersions(version, OLDEST_WORKING) < 0) {
          report(
            controller.at.get('image'),
            `Release ${version.text} of Hetzner's controller crashes on today's Hetzner API.`,
            {
              remedy: `Use v${OLDEST_WORKING.text} or newer.`,
            },
          );
        }
        for (const variable of controller.at.get('env').items) {
          const [name, value] = [variable.get('name').string ?? '', variable.get('value').text];
          const wanted = value === undefined ? undefined : wantedForm(name, value);
          if (wanted) {
            report(variable, `${name} is "${value}", but must be ${wanted}.`);
          }
        }
        const zone = controller.env(`${BALANCERS}NETWORK_ZONE`);
        if (zone?.get('value').text && controller.envValue(`${BALANCERS}LOCATION`)) {
          report(zone, `${BALANCERS}LOCATION and ${BALANCERS}NETWORK_ZONE exclude each other.`, {
            remedy: 'Keep one.',
          });
        }
      }
    },
  },
  {
    id: 'hetzner-ipvs',
    severity: 'warning',
    breaks:
      "In ipvs mode each node takes a load balancer's private address as its own, so the balancer's health checks get no answer.",
    fix: `Set ${BALANCERS}DISABLE_PRIVATE_INGRESS=true, or use another proxy mode.`,
    check(cluster, report) {
      for (const controller of controllersOf(cluster).filter(hasNetwork)) {
        const ipvs = settingsOf(cluster, 'kube-proxy', 'proxy-mode', 'mode').find(
          ({ text }) => text === 'ipvs',
        );
        if (
          ipvs &&
          isOn(controller, `${BALANCERS}ENABLED`, true) &&
          !isOn(controller, `${BALANCERS}DISABLE_PRIVATE_INGRESS`, false)
        ) {
          report(
            ipvs.at,
            "kube-proxy is in ipvs mode, but Hetzner's load balancers publish their private address.",
          );
        }
      }
    },
  },
];
