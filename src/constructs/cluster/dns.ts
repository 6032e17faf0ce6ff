import { Construct } from 'constructs';
import { parseCidr } from '../../core/address';
import { assemblyOf } from '../../synth/assemblies';
import { coreDnsImage } from '../../upstream/coredns';
import { DNS_DOMAIN, dnsAddressOf, SERVICE_SUBNET, TAINT_KEY } from '../../upstream/defaults';
import { requireImage } from '../../upstream/images';
import { addCoreDns } from '../dns/coredns';
import { DnsObjects, DnsOptions } from '../dns/options';
import { ClusterDocuments } from '../kubeadm/cluster-documents';
import { NodeTaint } from '../kubeadm/options';
import { controlPlaneTolerations, Nodes } from './nodes';
import { ClusterProps } from './props';

/** Adds CoreDNS, with the domain, address and image that kubeadm would take from the finished documents. */
export function addDns(
  cluster: Construct,
  props: ClusterProps,
  options: DnsOptions,
  shared: ClusterDocuments,
  nodes: Nodes,
): DnsObjects {
  const image =
    options.image === undefined
      ? undefined
      : assemblyOf(cluster).mirrored(
          requireImage(cluster, 'dns.image', options.image),
          props.imageMirror,
        );
  // As it tolerates the control planes' own taints, there is always a node for it.
  const tolerations = controlPlaneTolerations(props);
  const tolerated = [
    ...tolerations.map(({ key }) => key),
    TAINT_KEY.controlPlane,
    'CriticalAddonsOnly',
  ];
  const blocksCoreDns = ({ key, effect }: NodeTaint): boolean =>
    effect !== 'PreferNoSchedule' && !tolerated.includes(key);

  return addCoreDns(cluster, options, () => {
    const config = shared.cluster.toJson();
    const { serviceSubnet, dnsDomain } = config.networking ?? {};
    const services = parseCidr(`${serviceSubnet || SERVICE_SUBNET}`.split(',')[0].trim());
    return {
      dnsDomain: `${dnsDomain || DNS_DOMAIN}`,
      // The rules report a range that has no such address.
      dnsAddress: (services && dnsAddressOf(services)) ?? '',
      image: image ?? coreDnsImage(shared.version, config),
      nodeCount: nodes.taints.filter((taints) => !taints.some(blocksCoreDns)).length,
      tolerations,
    };
  });
}
