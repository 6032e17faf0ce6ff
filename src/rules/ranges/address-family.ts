import { Range, rangesOf } from '../../model/ranges';
import { settingAcross } from '../../model/settings';
import { parseSloppyIp } from '../../upstream/go';
import { Rule } from '../rule';

export const ADDRESS_FAMILY: Rule = {
  id: 'address-family',
  severity: 'error',
  breaks:
    "The first service range and the API server's address are of different IP families, so the API server exits. Or pods, services and nodes do not list the same families in the same order.",
  fix: 'List the same IP families everywhere, starting with that of the advertised address.',
  check(cluster, report) {
    const { pods, services } = rangesOf(cluster);
    const [service] = services;
    if (!service) {
      return;
    }
    const primary = service.cidr.family;
    for (const { advertised, title } of cluster.controlPlanes) {
      if (advertised && advertised.ip.family !== primary) {
        report(
          service.at.exists ? service.at : advertised.at,
          `The first service range is ${primary} (${service.title}), but the advertiseAddress of ${title} is ${advertised.ip.family}.`,
        );
      }
    }
    for (const { text, at } of settingAcross(cluster, 'kube-apiserver', 'advertise-address')) {
      if ((parseSloppyIp(text)?.family ?? primary) !== primary) {
        report(at, `advertise-address is ${text}, but the first service range is ${primary}.`);
      }
    }
    const families = (ranges: Range[]): string =>
      ranges.map(({ cidr }) => cidr.family).join(' and ');
    if (pods.length > 0 && !families(pods).startsWith(families(services))) {
      const severity = families(pods).includes(primary) ? 'warning' : 'error';
      report(
        pods[0].at,
        `podSubnet is ${families(pods)}, but serviceSubnet is ${families(services)}.`,
        { severity },
      );
    }
    for (const node of cluster.nodes) {
      const nodeIp = node.kubeletFlags.get('node-ip');
      const family = /^[^,]*:/.test(nodeIp?.value ?? '') ? 'IPv6' : 'IPv4';
      if (nodeIp?.value && family !== primary) {
        const message = `The first node-ip of ${node.title} is ${family}, but the first service range is ${primary}.`;
        report(nodeIp.at, message, { severity: 'warning' });
      }
    }
  },
};
