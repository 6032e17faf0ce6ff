import { Value } from '../../model/read/value';
import { settingAcross } from '../../model/settings';
import { parseSloppyCidr } from '../../upstream/go';
import { Report, Rule } from '../rule';

function checkSyntax(report: Report, name: string, text: string | undefined, at: Value): void {
  const items = text ? text.split(',') : [];
  const ranges = items.map(parseSloppyCidr);
  const bad = items.find((_, index) => !ranges[index]);
  if (bad !== undefined) {
    report(at, `${name} has "${bad}", which is not a CIDR.`);
  } else if (new Set(ranges.map((range) => range?.family)).size < ranges.length) {
    report(at, `${name} has two ranges of one family. It takes one IPv4 and one IPv6 range.`);
  }
}

export const RANGE_SYNTAX: Rule = {
  id: 'range-syntax',
  severity: 'error',
  breaks:
    'A pod or service range is neither one CIDR nor one CIDR of each IP family. kubeadm or the component refuses it.',
  fix: 'Write one CIDR, or an IPv4 and an IPv6 one with a comma and no space between them.',
  check(cluster, report) {
    for (const config of cluster.clusterConfigs) {
      for (const name of ['podSubnet', 'serviceSubnet']) {
        const at = config.get('networking', name);
        checkSyntax(report, name, at.string, at);
      }
    }
    for (const [program, name] of [
      ['kube-apiserver', 'service-cluster-ip-range'],
      ['kube-controller-manager', 'cluster-cidr'],
    ] as const) {
      settingAcross(cluster, program, name).forEach(({ text, at }) =>
        checkSyntax(report, name, text, at),
      );
    }
  },
};
