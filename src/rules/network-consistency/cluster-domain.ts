import { settingAcross } from '../../model/settings';
import { DNS_DOMAIN } from '../../upstream/defaults';
import { Rule } from '../rule';

export const CLUSTER_DOMAIN: Rule = {
  id: 'cluster-domain',
  severity: 'error',
  breaks: 'Pods search a DNS domain that CoreDNS does not serve, so Service names do not resolve.',
  fix: "Make the kubelet's clusterDomain equal to networking.dnsDomain, or leave it out.",
  check(cluster, report) {
    if (!cluster.clusterConfig) {
      return;
    }
    const domain = cluster.config('networking', 'dnsDomain').string || DNS_DOMAIN;
    for (const { text, at } of settingAcross(cluster, 'kubelet', 'cluster-domain')) {
      if (text.replace(/\.$/, '').toLowerCase() !== domain) {
        report(at, `The kubelet's clusterDomain is ${text}, but dnsDomain is ${domain}.`);
      }
    }
  },
};
