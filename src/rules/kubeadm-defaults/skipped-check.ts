import { tokenJoinerOf } from '../nodes/token-join';
import { ClusterModel } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { Node } from '../../model/node';
import { Value } from '../../model/read/value';
import { allSettings, ProgramSettings } from '../../model/settings';
import { runtimeFactsOf } from '../../upstream/runtime';
import { Report, Rule } from '../rule';

/** Only a check that is ignored by its name shows that its cause is there. */
function ignored(node: Node, check: string): Value | undefined {
  return node.registration
    .get('ignorePreflightErrors')
    .items.find(({ text }) => text?.toLowerCase() === check.toLowerCase());
}

function checkKubelet(
  cluster: ClusterModel,
  report: Report,
  kubelet: ProgramSettings,
  node: Node,
): void {
  const staysOn = (name: string): boolean => {
    const given = kubelet.get(name);
    return kubelet.isComplete && (!given || goBoolean(given.text) === true);
  };
  const swap = ignored(node, 'Swap');
  if (swap && staysOn('failSwapOn')) {
    report(
      swap,
      'The check Swap is ignored, but these files leave failSwapOn on, so the kubelet exits on a host that has swap.',
      {
        remedy:
          'Set failSwapOn: false in the KubeletConfiguration, or turn swap off and stop ignoring the check.',
      },
    );
  }
  const refusesCgroupV1 = cluster.minor && runtimeFactsOf({ minor: cluster.minor }).refusesCgroupV1;
  // That check covers much else, so it is no evidence of cgroup v1.
  if (refusesCgroupV1 && ignored(node, 'SystemVerification') && staysOn('failCgroupV1')) {
    cluster.unchecked.add(
      'SystemVerification is ignored. If that is for cgroup v1, the kubelet needs failCgroupV1: false too.',
    );
  }
}

/** The phases of init, and what a joining node misses without each. */
const NEEDED_TO_JOIN = {
  'bootstrap-token': 'the token, cluster-info and the rights to join',
  'upload-config/kubeadm': 'the ConfigMap kubeadm-config',
  'upload-config/kubelet': 'the ConfigMap kubelet-config',
};

function checkPhases(cluster: ClusterModel, report: Report, init: Node): void {
  const joining = tokenJoinerOf(cluster);
  const skipped = Object.entries(NEEDED_TO_JOIN).find(([phase]) => init.skips(phase));
  if (joining && skipped) {
    const [phase, what] = skipped;
    report(
      init.document.get('skipPhases'),
      `Init skips ${phase}, so ${joining.title} cannot join until something else makes ${what}.`,
      {
        remedy: `Stop skipping it, or run "kubeadm init phase ${phase.replace('/', ' ')}" before the first join.`,
      },
    );
  }
}

/** An initialized cluster has no InitConfiguration, so only `dns.disabled` remembers the skip. */
function checkDnsStaysSkipped(cluster: ClusterModel, report: Report, init: Node): void {
  const hasField = cluster.isComplete && cluster.clusterConfig?.version === 'v1beta4';
  if (hasField && init.skips('addon/coredns') && !cluster.config('dns', 'disabled').boolean) {
    const message =
      'Init skips CoreDNS, but dns.disabled is not set. Once the cluster is initialized, an upgrade may install CoreDNS.';
    const remedy = 'Name addon/coredns in kubeadm.skipInitPhases, which sets dns.disabled too.';
    report(init.document.get('skipPhases'), message, { remedy });
  }
}

export const SKIPPED_CHECK: Rule = {
  id: 'skipped-check',
  severity: 'warning',
  breaks:
    'A preflight check is ignored or a phase is skipped without the setting that must go with it. The kubelet or the first join then fails, or an upgrade installs a skipped CoreDNS.',
  fix: 'Add the setting that the finding names, or stop skipping the check or phase.',
  check(cluster, report) {
    for (const kubelet of allSettings(cluster, 'kubelet')) {
      if (kubelet.program.node) {
        checkKubelet(cluster, report, kubelet, kubelet.program.node);
      }
    }
    if (cluster.init) {
      checkPhases(cluster, report, cluster.init);
      checkDnsStaysSkipped(cluster, report, cluster.init);
    }
  },
};
