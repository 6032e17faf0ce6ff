import { ADDRESS_BITS, Family } from '../../core/address';
import { ClusterModel } from '../model';
import {
  allocatesNodeBlocks,
  controllerFlag,
  DEFAULT_NODE_MASK,
  familyMaskFlag,
  nodeMaskOf,
  Range,
  rangesOf,
} from '../model/ranges';
import { settingsOf } from '../model/settings';
import { Report, Rule } from '../rule';

const FAMILIES: Family[] = ['IPv4', 'IPv6'];

/** The pod range may hold at most 2 to this power of node blocks. */
const MOST_BLOCK_BITS = 16;

const DEFAULT_MAX_PODS = 110;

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
    MOST_BLOCK_BITS
  ) {
    const block = Math.max(mask, kubeadmMask);
    report(
      at,
      `${title} is more than ${MOST_BLOCK_BITS} bits larger than a node's /${block} block.`,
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

export const NODE_BLOCK_RULES: Rule[] = [
  {
    id: 'node-mask',
    severity: 'error',
    breaks:
      'The pod range cannot be cut into node blocks of the given size, or the mask flags do not fit its families. kubeadm refuses it, or the controller-manager exits.',
    fix: 'Keep the node mask from 0 to 16 bits longer than the prefix of the pod range.',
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
            {
              remedy: 'Set networking.podSubnet.',
            },
          );
        }
      }
    },
  },
  {
    id: 'node-capacity',
    severity: 'error',
    breaks: 'The pod range has fewer blocks than there are nodes. The rest never become Ready.',
    fix: 'Use a larger pod range, or smaller node blocks. Neither can change later.',
    check(cluster, report) {
      for (const { cidr, at, title } of allocatesNodeBlocks(cluster)
        ? rangesOf(cluster).pods
        : []) {
        const mask = nodeMaskOf(cluster, cidr.family);
        const blocks = 2 ** (mask - cidr.prefix);
        if (blocks >= 1 && blocks < cluster.nodes.length) {
          report(
            at,
            `${title} has ${blocks} of the /${mask} blocks that ${cluster.nodes.length} nodes each need.`,
          );
        } else if (blocks === 1) {
          report(at, `${title} is one /${mask} block, so no second node can run pods.`, {
            severity: 'warning',
          });
        }
      }
    },
  },
  {
    id: 'max-pods',
    severity: 'warning',
    breaks:
      "The kubelet admits more pods than its node's block has addresses. The rest never start.",
    fix: 'Lower maxPods, or give each node a larger block with node-cidr-mask-size.',
    check(cluster, report) {
      // Calico hands out addresses from its own pools.
      const usesBlocks =
        allocatesNodeBlocks(cluster) && !/calico/i.test(cluster.record?.cni?.name ?? '');
      const limits = settingsOf(cluster, 'kubelet', 'max-pods', 'maxPods');
      for (const { cidr, at: range } of usesBlocks ? rangesOf(cluster).pods : []) {
        const mask = nodeMaskOf(cluster, cidr.family);
        const room = 2 ** (ADDRESS_BITS[cidr.family] - mask) - 2;
        const maskAt = (
          familyMaskFlag(cluster, cidr.family) ?? controllerFlag(cluster, 'node-cidr-mask-size')
        )?.at;
        const byDefault = [{ text: `${DEFAULT_MAX_PODS}`, at: maskAt ?? range }];
        for (const { text, at } of limits.length > 0 ? limits : byDefault) {
          if (room >= 0 && Number(text) > room) {
            report(
              at,
              `maxPods is ${text}, but a node's /${mask} block has only ${room} addresses.`,
            );
          }
        }
      }
    },
  },
];
