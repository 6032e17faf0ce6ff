import { Severity } from '../../core/finding';
import { calicoInstallationsOf, cloudControllersOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { imageVersion } from '../../model/images';
import { allocatesNodeBlocks, rangesIn, rangesOf } from '../../model/ranges';
import { Container } from '../../model/workload';
import { awsCannotListRoutes, gcpAwaitsRoutes } from '../../upstream/cloud-controllers';
import { Report, Rule } from '../rule';
import { cloudOf, makesRoutes } from './controllers';

/** The effect of an IPv6 pod range. The controller tries each range of a node, whatever its flags say. */
const IPV4_ONLY = new Map<string, [outcome: string, severity: Severity]>([
  ['hcloud', ['marks every node NetworkUnavailable', 'error']],
  ['aws', ['marks every node NetworkUnavailable', 'error']],
  // It gives both routes one name, and takes the conflict for success.
  ['gce', ["may lose a node's IPv4 route", 'warning']],
]);

function checkFamilies(cluster: ClusterModel, controller: Container, report: Report): void {
  const [outcome, severity] = IPV4_ONLY.get(cloudOf(controller)) ?? [];
  const flag = controller.flags.get('cluster-cidr');
  const ipv6 = [
    ...(allocatesNodeBlocks(cluster) ? rangesOf(cluster).pods : []),
    ...(flag ? rangesIn('cluster-cidr', flag.value, flag.at) : []),
  ].find(({ cidr }) => cidr.family === 'IPv6');
  if (outcome && ipv6) {
    const message = `${cloudOf(controller)} routes only IPv4, so with the IPv6 ${ipv6.title} its controller ${outcome}.`;
    report(ipv6.at, message, { severity });
  }
}

function checkCalico(cluster: ClusterModel, report: Report): void {
  for (const installation of calicoInstallationsOf(cluster)) {
    const bare = installation
      .get('calicoNetwork', 'ipPools')
      .items.map((pool) => pool.get('encapsulation'))
      .find(({ string }) => string === 'None');
    if (bare && (installation.get('cni', 'ipam', 'type').string ?? 'Calico') === 'Calico') {
      report(bare, "The cloud routes each Node's range, but Calico hands out blocks of its own.", {
        remedy: 'On a new cluster, set cni.ipam.type to HostLocal and turn BGP off. Or use VXLAN.',
        severity: 'warning',
      });
    }
  }
}

export const CLOUD_ROUTES: Rule = {
  id: 'cloud-routes',
  severity: 'error',
  breaks:
    'Cloud routes are on for an IPv6 pod range on Hetzner or AWS, so every node is marked NetworkUnavailable. The same on GCP is a warning. So are an AWS controller that cannot list routes, a GCP controller that waits for disabled routes, and a Calico IPAM that ignores the routed ranges.',
  fix: 'Turn routes off, and use an overlay network.',
  check(cluster, report) {
    for (const controller of cloudControllersOf(cluster)) {
      const [cloud, tag] = [cloudOf(controller), imageVersion(controller.image)];
      const image = controller.at.get('image');
      if (makesRoutes(controller)) {
        checkFamilies(cluster, controller, report);
        checkCalico(cluster, report);
        if (cloud === 'aws' && tag && awsCannotListRoutes(tag)) {
          report(
            image,
            `Release ${tag.text} of AWS's controller cannot list the routes of more than one node, so later nodes get none.`,
            { severity: 'warning' },
          );
        }
      } else if (cloud === 'gce' && tag && gcpAwaitsRoutes(tag)) {
        report(
          image,
          `Release ${tag.text} of GCP's controller marks each new node NetworkUnavailable, and routes are off. A node whose CNI started first then takes no pods.`,
          {
            remedy:
              "Turn routes on, also under an overlay, or restart the CNI's pod on such a node.",
            severity: 'warning',
          },
        );
      }
    }
  },
};
