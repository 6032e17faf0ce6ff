import { API_PORT, containsIp, parseCidr, parseIp } from '../../core/address';
import { factsOf } from '../../core/minors';
import { HOST_PATH } from '../../core/paths';
import { ClusterModel, Container, goBoolean, hostPathOf } from '../model';
import { containersOf, isWhole, kubeVipsOf, objectsOf } from '../model/pieces';
import { settingOf } from '../model/settings';
import { canonicalHost } from '../model/urls';
import { Report, Rule } from '../rule';
import { endpointOf } from './endpoint';

function isOn(container: Container, name: string): boolean {
  return goBoolean(container.envValue(name)) === true;
}

function forControlPlane(cluster: ClusterModel): Container[] {
  return kubeVipsOf(cluster).filter((vip) => isOn(vip, 'cp_enable'));
}

function addressOf(vip: Container): ReturnType<Container['env']> {
  return (vip.env('address') ?? vip.env('vip_address'))?.get('value');
}

function checkAddress(cluster: ClusterModel, report: Report, vip: Container): void {
  const at = addressOf(vip);
  const address = canonicalHost(at?.string ?? '');
  const endpoint = endpointOf(cluster);
  const owner = cluster.nodes.find(({ addresses }) =>
    addresses.some(({ ip }) => ip.text === address),
  );
  const bindPort = cluster.controlPlanes[0]?.bindPort;
  const port = Number(vip.envValue('port') ?? API_PORT);
  if (at && owner) {
    report(at, `kube-vip's address ${address} already belongs to ${owner.title}.`, {
      remedy: "Use a free address of the nodes' network.",
    });
  } else if (at && cluster.clusterConfig && !endpoint) {
    report(
      at,
      "There is no controlPlaneEndpoint, so nothing uses kube-vip's address and no certificate has it.",
    );
  } else if (
    at &&
    endpoint &&
    parseIp(address) &&
    parseIp(endpoint.host) &&
    canonicalHost(endpoint.host) !== address
  ) {
    report(at, `kube-vip holds ${address}, but the controlPlaneEndpoint is ${endpoint.host}.`);
  } else if (
    at &&
    endpoint &&
    bindPort &&
    !isOn(vip, 'lb_enable') &&
    canonicalHost(endpoint.host) === address &&
    endpoint.port !== bindPort
  ) {
    report(
      at,
      `kube-vip only moves the address, so the endpoint's port ${endpoint.port} must be the bindPort ${bindPort}.`,
    );
  } else if (bindPort && port !== bindPort) {
    report(
      vip.env('port') ?? vip.at,
      `kube-vip dials the API server on port ${port}, but its bindPort is ${bindPort}.`,
    );
  }
}

export const VIRTUAL_ADDRESS_RULES: Rule[] = [
  {
    id: 'kube-vip-init',
    severity: 'error',
    breaks:
      '`kubeadm init` waits for the virtual address, and kube-vip waits for init: it uses admin.conf, which from 1.29 has no rights until init ends, or it is not a static pod on the first control plane.',
    fix: 'On the first control plane, run kube-vip as a static pod with super-admin.conf until init has ended.',
    check(cluster, report) {
      const { init } = cluster;
      const vips = forControlPlane(cluster);
      const onFirst = vips.filter(
        ({ workload }) => workload.isStatic && (!workload.host || workload.host === init?.host),
      );
      if (init && vips.length > 0 && onFirst.length === 0) {
        if (isWhole(cluster) || vips.every(({ workload }) => !workload.isStatic)) {
          report(
            vips[0].workload.document.get('kind'),
            `kube-vip is not a static pod on ${init.title}, so nothing holds the address during init.`,
            {
              severity: isWhole(cluster) ? 'error' : 'warning',
            },
          );
        }
      }
      for (const vip of init && factsOf({ minor: cluster.minors.at(-1) ?? 0 }).superAdminKubeconfig
        ? onFirst
        : []) {
        const { mounts, workload } = vip;
        if (hostPathOf({ mounts }, HOST_PATH.adminKubeconfig) === HOST_PATH.adminKubeconfig) {
          const volume = workload.pod
            .get('volumes')
            .leaves.find(({ string }) => string === HOST_PATH.adminKubeconfig);
          report(
            volume ?? vip.at,
            'kube-vip uses admin.conf during init, which has no rights until init has reached the API through kube-vip.',
          );
        }
      }
    },
  },
  {
    id: 'kube-vip-address',
    severity: 'error',
    breaks:
      "kube-vip's address or port is not the cluster's endpoint, or the address is a node's own.",
    fix: "Make controlPlaneEndpoint kube-vip's address, with the API server's own port.",
    check(cluster, report) {
      forControlPlane(cluster).forEach((vip) => checkAddress(cluster, report, vip));
    },
  },
  {
    id: 'ipvs-virtual-address',
    severity: 'warning',
    breaks:
      "kube-proxy in ipvs mode works against a layer-2 load balancer: without strictARP every node answers for a Service's address, and without excludeCIDRs it deletes kube-vip's own ipvs rules.",
    fix: 'Set ipvs.strictARP: true in the KubeProxyConfiguration.',
    check(cluster, report) {
      for (const proxy of cluster.programsNamed('kube-proxy')) {
        const mode = settingOf(proxy, 'proxy-mode', 'mode');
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
        const strict = settingOf(proxy, 'ipvs-strict-arp', 'ipvs', 'strictARP');
        if (announcer && !goBoolean(strict?.text)) {
          report(
            strict?.at ?? mode.at,
            `${announcer} announces Services by ARP, but kube-proxy is in ipvs mode without strictARP.`,
          );
        }
        const excluded =
          settingOf(proxy, 'ipvs-exclude-cidrs', 'ipvs', 'excludeCIDRs')?.text.split(',') ?? [];
        for (const vip of forControlPlane(cluster).filter((each) => isOn(each, 'lb_enable'))) {
          const ip = parseIp(addressOf(vip)?.string);
          if (
            ip &&
            !excluded.some((text) => [parseCidr(text)].some((cidr) => cidr && containsIp(cidr, ip)))
          ) {
            report(mode.at, `kube-proxy in ipvs mode deletes kube-vip's balancer for ${ip.text}.`, {
              remedy: 'Add that address to ipvs.excludeCIDRs.',
            });
          }
        }
      }
    },
  },
];
