import { settingAcross } from '../../model/settings';
import { Rule } from '../rule';
import { BALANCERS, hetznerControllersOf, hasNetwork, isOn } from './controllers';

export const HETZNER_IPVS: Rule = {
  id: 'hetzner-ipvs',
  severity: 'warning',
  breaks:
    "In ipvs mode each node binds a load balancer's private address, so the load balancer's health checks get no answer.",
  fix: `Set ${BALANCERS}DISABLE_PRIVATE_INGRESS=true, or use another proxy mode.`,
  check(cluster, report) {
    for (const controller of hetznerControllersOf(cluster).filter(hasNetwork)) {
      const ipvs = settingAcross(cluster, 'kube-proxy', 'proxy-mode').find(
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
};
