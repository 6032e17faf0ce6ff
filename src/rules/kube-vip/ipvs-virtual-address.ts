import { containsIp } from '../../core/address';
import { containersOf, kubeVipsOf, objectsOf } from '../../model/addons';
import { goBoolean } from '../../model/flags';
import { settingsOf } from '../../model/settings';
import { parseSloppyCidr, parseSloppyIp } from '../../upstream/go';
import { Rule } from '../rule';
import { addressOf, forControlPlane, isOn } from './environment';

export const IPVS_VIRTUAL_ADDRESS: Rule = {
  id: 'ipvs-virtual-address',
  severity: 'warning',
  breaks:
    "kube-proxy in ipvs mode works against a layer-2 load balancer: without strictARP every node answers for a Service's address, and without excludeCIDRs it deletes kube-vip's own ipvs rules.",
  fix: 'Set ipvs.strictARP: true in the KubeProxyConfiguration.',
  check(cluster, report) {
    for (const proxy of cluster.programsNamed('kube-proxy')) {
      const mode = settingsOf(cluster, proxy).ofFlag('proxy-mode');
      if (mode?.text !== 'ipvs') {
        continue;
      }
      const announcer = kubeVipsOf(cluster).some(
        (vip) => isOn(vip, 'svc_enable') && isOn(vip, 'vip_arp'),
      )
        ? 'kube-vip'
        : (objectsOf(cluster, 'L2Advertisement').length > 0 ||
            containersOf(cluster).some(({ image }) => image.includes('metallb/speaker'))) &&
          'MetalLB';
      const strict = settingsOf(cluster, proxy).ofFlag('ipvs-strict-arp');
      if (announcer && !goBoolean(strict?.text)) {
        report(
          strict?.at ?? mode.at,
          `${announcer} announces Services by ARP, but kube-proxy is in ipvs mode without strictARP.`,
        );
      }
      const excluded =
        settingsOf(cluster, proxy).ofFlag('ipvs-exclude-cidrs')?.text.split(',') ?? [];
      for (const vip of forControlPlane(cluster).filter((each) => isOn(each, 'lb_enable'))) {
        const ip = parseSloppyIp(addressOf(vip)?.string);
        if (
          ip &&
          !excluded.some((text) =>
            [parseSloppyCidr(text)].some((cidr) => cidr && containsIp(cidr, ip)),
          )
        ) {
          report(mode.at, `kube-proxy in ipvs mode deletes kube-vip's balancer for ${ip.text}.`, {
            remedy: 'Add that address to ipvs.excludeCIDRs.',
          });
        }
      }
    }
  },
};
