import { cloudControllersOf } from '../../model/addons';
import { commaList } from '../../model/flags';
import { imageVersion } from '../../model/images';
import { Container } from '../../model/workload';
import { digitalOceanReportsIpv6 } from '../../upstream/cloud-controllers';
import { hasNetwork } from '../hetzner/controllers';
import { Rule } from '../rule';
import { cloudOf } from './controllers';

const HETZNER_FAMILY = 'HCLOUD_INSTANCES_ADDRESS_FAMILY';

/** What to do, where the controller reports no IPv6 address. */
function remedyForIpv6(controller: Container): string | undefined {
  const [cloud, tag] = [cloudOf(controller), imageVersion(controller.image)];
  if (cloud === 'digitalocean' && tag && !digitalOceanReportsIpv6(tag)) {
    return 'Give the node only its IPv4 address, or use v0.1.66 or newer, which is for Kubernetes 1.35.';
  }
  const family = controller.env(HETZNER_FAMILY);
  return cloud === 'hcloud' && (!family || family.get('value').text === 'ipv4')
    ? `Set ${HETZNER_FAMILY} (the option addressFamily) to dualstack.`
    : undefined;
}

/** Whether the machines have a private network beside a default route that is public. */
function hasPrivateNetwork(controller: Container): boolean {
  const cloud = cloudOf(controller);
  return cloud === 'digitalocean' || (cloud === 'hcloud' && hasNetwork(controller));
}

export const CLOUD_NODE_ADDRESS: Rule = {
  id: 'cloud-node-address',
  severity: 'error',
  breaks:
    'A kubelet has an IPv6 address that the cloud controller does not report, so the node is never initialized. It is a warning if a control plane on a private network has no address, since the API server and etcd then advertise the public one.',
  fix: "Give each node an address that the cloud reports, and set each control plane's private address with address or addressFrom.",
  check(cluster, report) {
    for (const controller of cloudControllersOf(cluster)) {
      const remedy = remedyForIpv6(controller);
      for (const { title, kubeletFlags } of remedy ? cluster.nodes : []) {
        const flag = kubeletFlags.get('node-ip');
        // "::" is no address, and only asks for the family.
        const ipv6 = commaList(flag?.value).find((text) => text.includes(':') && text !== '::');
        if (flag && ipv6) {
          const message = `The cloud controller reports no IPv6 address, so it never initializes ${title}, which has ${ipv6}.`;
          report(flag.at, message, { remedy });
        }
      }
      for (const { title, apiEndpoint } of hasPrivateNetwork(controller)
        ? cluster.controlPlanes
        : []) {
        const address = apiEndpoint.get('advertiseAddress');
        if (!address.raw) {
          const message = `${title} has no address, so its API server and etcd advertise that of the default route, which is not on the private network.`;
          report(address, message, { severity: 'warning' });
        }
      }
    }
  },
};
