import { containsIp } from '../../core/address';
import { objectsOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { commaList } from '../../model/flags';
import { rangesOf } from '../../model/ranges';
import { Setting, settingAcross } from '../../model/settings';
import { isLoopback } from '../../model/urls';
import { dnsAddressOf } from '../../upstream/defaults';
import { parseSloppyIp } from '../../upstream/go';
import { Report, Rule } from '../rule';
import { titles } from './compare-ranges';

const LINK_LOCAL = /^(169\.254\.|fe[89ab].:)/i;

function checkClusterDns(cluster: ClusterModel, report: Report, { text, at }: Setting): void {
  const { services } = rangesOf(cluster);
  const expected = dnsAddressOf(services[0].cidr);
  // The dns option serves at kubeadm's address.
  const ownDns =
    !cluster.record?.ownsDns &&
    (cluster.config('dns', 'disabled').boolean || cluster.init?.skips('addon/coredns'));
  const serviceIps = objectsOf(cluster, 'Service').map(
    (service) => service.get('spec', 'clusterIP').string,
  );
  for (const [index, item] of commaList(text).entries()) {
    const ip = parseSloppyIp(item);
    if (!ip || ip.text === expected || LINK_LOCAL.test(item) || serviceIps.includes(item)) {
      continue;
    }
    const remedy = `Use ${expected}, or leave clusterDNS out and kubeadm sets it.`;
    if (!services.some(({ cidr }) => containsIp(cidr, ip))) {
      // A resolver on the node, or a fallback after the cluster's own, may be meant.
      const isOnNode =
        isLoopback(item) ||
        cluster.nodes.some((node) => node.addresses.some((a) => a.ip.text === ip.text));
      const severity = ownDns || isOnNode || index > 0 ? 'warning' : 'error';
      report(
        at,
        `clusterDNS ${item} lies outside ${titles(services)}, so pods cannot resolve Services.`,
        { remedy, severity },
      );
    } else if (!ownDns && index === 0) {
      report(at, `clusterDNS is ${item}, but kubeadm gives CoreDNS the address ${expected}.`, {
        remedy,
        severity: 'warning',
      });
    }
  }
}

export const CLUSTER_DNS: Rule = {
  id: 'cluster-dns',
  severity: 'error',
  breaks:
    "The kubelet's clusterDNS is not the address of the cluster's DNS Service, so pods cannot resolve Service names. A link-local address, as used by a node-local DNS cache, is accepted.",
  fix: 'Use the tenth address of the first service range, or leave clusterDNS out.',
  check(cluster, report) {
    if (rangesOf(cluster).services.length > 0) {
      settingAcross(cluster, 'kubelet', 'cluster-dns').forEach((setting) =>
        checkClusterDns(cluster, report, setting),
      );
    }
  },
};
