import { Document } from './value';

export const KUBEADM_GROUP = 'kubeadm.k8s.io';

/** The API group of each kind of configuration that the rules know. */
export const CONFIG_GROUPS: ReadonlyMap<string, string> = new Map([
  ['InitConfiguration', KUBEADM_GROUP],
  ['ClusterConfiguration', KUBEADM_GROUP],
  ['JoinConfiguration', KUBEADM_GROUP],
  ['ResetConfiguration', KUBEADM_GROUP],
  ['UpgradeConfiguration', KUBEADM_GROUP],
  ['KubeletConfiguration', 'kubelet.config.k8s.io'],
  ['KubeProxyConfiguration', 'kubeproxy.config.k8s.io'],
  ['KubeSchedulerConfiguration', 'kubescheduler.config.k8s.io'],
]);

const GROUPS = new Set(CONFIG_GROUPS.values());
const MENTION = new RegExp(
  `\\b(${[...GROUPS].join('|')})/|kind\\W{1,9}(${[...CONFIG_GROUPS.keys()].join('|')})\\b`,
);

/** Whether it is meant as one of those kinds, even with a misspelt kind or group. */
export function isConfig(document: Document): boolean {
  // Other projects have kinds of the same names, under their own groups.
  const groupIsOurs = /^$|^kube-?(adm|let|proxy|scheduler)\b/.test(document.group);
  return GROUPS.has(document.group) || (CONFIG_GROUPS.has(document.kind) && groupIsOurs);
}

/** Whether kubeadm is the program that reads it. */
export function isKubeadmConfig(document: Document): boolean {
  return (
    isConfig(document) && (CONFIG_GROUPS.get(document.kind) ?? document.group) === KUBEADM_GROUP
  );
}

/** Tells, without parsing, whether text may hold such a configuration. */
export function mentionsConfig(text: string): boolean {
  return MENTION.test(text);
}
