import { hostPort } from '../../../core/address';
import { unique } from '../../../core/collections';
import { shellWords } from '../../../core/shell';
import { HOST_PATH } from '../../../model/host-paths';
import { documentsOf, Machine } from '../../../model/load/stored-cluster';
import { holdsSecret, HostChanges } from '../host-changes';
import { curl } from './pods';
import { labelsOf } from './pools';
import { remoteWord, Target, until } from './target';

const FLAGS_FILE = '/var/lib/kubelet/kubeadm-flags.env';
const CONTROL_PLANE_TAINT = 'node-role.kubernetes.io/control-plane:NoSchedule';

/** kubeadm writes a node's flags only when it joins, so a later change is an edit of that file. */
export function editFlags({ before, after }: HostChanges): string[] {
  const flagsOf = ({ node }: Machine, name: string): string[] =>
    (node?.kubeletFlags.all ?? [])
      .filter((f) => f.name === name)
      .map((f) => `--${name}=${f.value}`);
  const names = unique(
    [after, before].flatMap(({ node }) => node?.kubeletFlags.all ?? []).map((f) => f.name),
  );
  const changed = names
    .filter((name) => !holdsSecret(after, name))
    .filter((name) => flagsOf(before, name).join() !== flagsOf(after, name).join());
  if (changed.length === 0) {
    return [];
  }
  const dropped = changed.map((name) => `-e ${remoteWord(`--${name}=`)}`).join(' ');
  const added = changed.flatMap((name) => flagsOf(after, name)).map(remoteWord);
  return [
    `set -f; . ${FLAGS_FILE}`,
    `flags=$(printf "%s\\n" $KUBELET_KUBEADM_ARGS | grep -vF ${dropped} || true)`,
    `echo KUBELET_KUBEADM_ARGS=\\"${['$flags', ...added].join(' ')}\\" >${FLAGS_FILE}`,
  ];
}

/** Whether the edit needs a restart. A kubelet uses its labels only when it first registers. */
export function changesRunningFlags({ before, after }: HostChanges): boolean {
  const [old, wanted] = [before, after].map(({ node }) =>
    (node?.kubeletFlags.all ?? [])
      .filter(({ name }) => name !== 'node-labels')
      .map(({ name, value }) => `${name}=${value}`)
      .sort()
      .join(' '),
  );
  return old !== wanted;
}

/** `systemctl restart` returns once the old process is gone, so the new one is what answers. */
export function restartKubelet({ kubelet, files }: Machine): string[] {
  const config =
    kubelet?.config ?? documentsOf(files.get(HOST_PATH.standaloneKubeletConfig)?.source)[0];
  const port = config?.get('healthzPort').number ?? 10248;
  const address = hostPort(config?.get('healthzBindAddress').string ?? '127.0.0.1', port);
  return [
    'systemctl daemon-reload',
    'systemctl restart kubelet',
    port === 0 ? 'sleep 10; systemctl is-active kubelet' : until(curl(`http://${address}/healthz`)),
  ];
}

export function drain({ node }: Target): string {
  // Pods on a dead machine never finish, and are not waited for long.
  return `kubectl drain ${node} --ignore-daemonsets --delete-emptydir-data --skip-wait-for-delete-timeout 120 --timeout 15m`;
}

export function kubeletHasVersion({ node }: Target, version: string): string {
  const field = `'jsonpath={.status.nodeInfo.kubeletVersion}'`;
  return until(`kubectl get node ${node} -o ${field} | grep -E '^v${version}($|[-+])'`);
}

export function nodeIsReady({ node }: Target): string {
  return until(`kubectl wait node/${node} --for=condition=Ready --timeout 10s`);
}

/** The labels and taints that a node registered with are the API's from then on. */
export function relabel(target: Target, { before, after }: HostChanges): string[] {
  const [oldLabels, labels] = [before, after].map(labelsOf);
  const labelWords = [
    ...[...labels].filter(([key, value]) => oldLabels.get(key) !== value).map((l) => l.join('=')),
    ...[...oldLabels.keys()].filter((key) => !labels.has(key)).map((key) => `${key}-`),
  ];
  const [oldTaints, taints] = [before, after].map(taintsOf);
  const identity = (taint: string): string => taint.replace(/=[^:]*/, '');
  const added = taints.filter((taint) => !oldTaints.includes(taint));
  const removed = oldTaints.map(identity).filter((id) => !taints.map(identity).includes(id));
  const kubectl = (verb: string, words: string[]): string[] =>
    words.length > 0
      ? [`kubectl ${verb} node ${target.node} --overwrite ${shellWords(words)}`]
      : [];
  return [
    // Removing a taint that is not there is an error, so it is set first.
    ...kubectl('taint', [...added, ...removed]),
    ...kubectl(
      'taint',
      removed.map((id) => `${id}-`),
    ),
    ...kubectl('label', labelWords),
  ];
}

function taintsOf({ node }: Machine): string[] {
  const taints = node?.registration.get('taints');
  if (!taints?.exists) {
    return node?.isControlPlane ? [CONTROL_PLANE_TAINT] : [];
  }
  return taints.items.map((taint) => {
    const [key, value, effect] = ['key', 'value', 'effect'].map((field) => taint.get(field).text);
    return `${key}${value ? `=${value}` : ''}:${effect}`;
  });
}
