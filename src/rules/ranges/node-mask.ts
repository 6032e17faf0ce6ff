import { ADDRESS_BITS, Family } from '../../core/address';
import { ClusterModel } from '../../model/cluster';
import {
  allocatesNodeBlocks,
  controllerFlag,
  DEFAULT_NODE_MASK,
  familyMaskFlag,
  nodeMaskOf,
  Range,
  rangesOf,
} from '../../model/ranges';
import { Report, Rule } from '../rule';

const FAMILIES: Family[] = ['IPv4', 'IPv6'];

/** The pod range may hold at most 2 to this power of node blocks. */
const MAX_BLOCK_BITS = 16;

function checkNodeMask(cluster: ClusterModel, report: Report, { cidr, at, title }: Range): void {
  const mask = nodeMaskOf(cluster, cidr.family);
  const flag = `node-cidr-mask-size-${cidr.family.toLowerCase()}`;
  // kubeadm's own check reads only the flag that names the family.
  const kubeadmMask =
    Number(familyMaskFlag(cluster, cidr.family)?.value) || DEFAULT_NODE_MASK[cidr.family];
  const remedy = `Change the size of the range, or set ${flag} on the controller-manager.`;
  if (mask > ADDRESS_BITS[cidr.family] || mask < 0) {
    const given =
      familyMaskFlag(cluster, cidr.family) ?? controllerFlag(cluster, 'node-cidr-mask-size');
    report(
      given?.at ?? at,
      `${given?.name} ${mask} is not the length of an ${cidr.family} prefix.`,
    );
  } else if (Math.min(mask, kubeadmMask) < cidr.prefix) {
    report(at, `${title} is smaller than one node's /${Math.min(mask, kubeadmMask)} block.`, {
      remedy,
    });
  } else if (
    Math.max(kubeadmMask, cidr.family === 'IPv6' ? mask : 0) - cidr.prefix >
    MAX_BLOCK_BITS
  ) {
    const block = Math.max(mask, kubeadmMask);
    report(
      at,
      `${title} is more than ${MAX_BLOCK_BITS} bits larger than a node's /${block} block.`,
      { remedy },
    );
  }
}

function checkMaskFlags(cluster: ClusterModel, report: Report): void {
  const { pods } = rangesOf(cluster);
  const general = controllerFlag(cluster, 'node-cidr-mask-size');
  const remedy =
    'Use only node-cidr-mask-size-ipv4 and -ipv6, for the families that the pods have.';
  for (const family of FAMILIES) {
    const flag = familyMaskFlag(cluster, family);
    if (flag && Number(flag.value) !== 0 && !pods.some(({ cidr }) => cidr.family === family)) {
      report(flag.at, `${flag.name} is set, but podSubnet has no ${family} range.`, { remedy });
    }
  }
  const hasOther = FAMILIES.some((family) => Number(familyMaskFlag(cluster, family)?.value));
  if (general && Number(general.value) && (pods.length > 1 || hasOther)) {
    const message =
      'node-cidr-mask-size cannot serve two families, nor stand beside a flag for one.';
    report(general.at, message, { remedy });
  }
}

export const NODE_MASK: Rule = {
  id: 'node-mask',
  severity: 'error',
  breaks:
    'The pod range cannot be split into node CIDRs of the given mask size, or the mask flags do not match its IP families. kubeadm refuses it, or the controller-manager exits.',
  fix: 'Use a node mask that is 0 to 16 bits longer than the prefix of the pod range.',
  check(cluster, report) {
    const { pods } = rangesOf(cluster);
    const allocate = controllerFlag(cluster, 'allocate-node-cidrs');
    if (allocatesNodeBlocks(cluster) && pods.length > 0) {
      pods.forEach((range) => checkNodeMask(cluster, report, range));
      checkMaskFlags(cluster, report);
    } else if (
      allocate &&
      allocatesNodeBlocks(cluster) &&
      !controllerFlag(cluster, 'cluster-cidr')
    ) {
      const podSubnet = cluster.clusterConfig?.get('networking', 'podSubnet');
      if (!podSubnet?.raw) {
        report(
          allocate.at,
          'allocate-node-cidrs is on, but there is no podSubnet to allocate from.',
          { remedy: 'Set networking.podSubnet.' },
        );
      }
    }
  },
};
