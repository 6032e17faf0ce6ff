import { ClusterModel } from '../../model/cluster';
import { containsIp } from '../../core/address';
import { containersOf, kubeVipsOf, objectsOf } from '../../model/addons';
import { goBoolean } from '../../model/flags';
import { settingsOf } from '../../model/settings';
import { parseSloppyCidr, parseSloppyIp } from '../../upstream/go';
import { Rule } from '../rule';
import { addressOf, forControlPlane, isOn } from './environment';

function arpAnnouncerOf(cluster: ClusterModel): string | undefined {
  if (kubeVipsOf(cluster).some((vip) => isOn(vip, 'svc_enable') && isOn(vip, 'vip_arp'))) {
    return 'kube-vip';
  }
  const hasMetalLb =
    objectsOf(cluster, 'L2Advertisement').length > 0 ||
    containersOf(cluster).some(({ image }) => image.includes('metallb/speaker'));
  return hasMetalLb ? 'MetalLB' : undefined;
}

export const IPVS_VIRTUAL_ADDRESS: Rule = {
  id: 'ipvs-virtual-address',
  severity: 'warning',
  breaks:
    "kube-proxy in ipvs mode conflicts with a layer 2 load balancer. Without strictARP every node answers ARP for a Service's address, and without excludeCIDRs it deletes kube-vip's ipvs rules.",
  fix: 'Set ipvs.strictARP: true in the KubeProxyConfiguration.',
  check(cluster, report) {
    for (const proxy of cluster.programsNamed('kube-proxy')) {
      const settings = settingsOf(cluster, proxy);
      const mode = settings.ofFlag('proxy-mode');
      if (mode?.text !== 'ipvs') {
        continue;
      }
      const announcer = arpAnnouncerOf(cluster);
      const strict = settings.ofFlag('ipvs-strict-arp');
      if (announcer && !goBoolean(strict?.text)) {
        const message = `${announcer} announces Services by ARP, but kube-proxy is in ipvs mode without strictARP.`;
        report(strict?.at ?? mode.at, message);
      }
      const texts = settings.ofFlag('ipvs-exclude-cidrs')?.text.split(',') ?? [];
      const excluded = texts.flatMap((text) => parseSloppyCidr(text) ?? []);
      for (const vip of forControlPlane(cluster).filter((each) => isOn(each, 'lb_enable'))) {
        const ip = parseSloppyIp(addressOf(vip)?.string);
        if (ip && !excluded.some((cidr) => containsIp(cidr, ip))) {
          report(mode.at, `kube-proxy in ipvs mode deletes kube-vip's balancer for ${ip.text}.`, {
            remedy: 'Add that address to ipvs.excludeCIDRs.',
          });
        }
      }
    }
  },
};
