import { shellWord, shellWords } from '../../../core/shell';
import { Taint } from '../../../model/node';
import { FileToCopy, sendFiles, unpack } from './files';
import { BashTable, indented, Machine, nodeWord, ssh, until } from './ssh';

interface ObjectRef {
  /** As kubectl takes it: `daemonset/kube-proxy`, `role.rbac.authorization.k8s.io/name`. */
  readonly object: string;
  readonly namespace?: string;
}

/** What goes through the API, by kubectl. */
export type ApiAction =
  | ({ readonly on: Machine } & NodeAction)
  | ({ readonly type: 'delete-object' } & ObjectRef)
  /** Until Argo CD has applied a version of the object that holds the text. */
  | ({ readonly type: 'wait-for-sync'; readonly text: string } & ObjectRef)
  | ({ readonly type: 'wait-for-rollout' } & ObjectRef)
  /** One node at a time. With `cleansUp`, each old pod first clears its rules away. */
  | {
      readonly type: 'replace-kube-proxy-pods';
      readonly namespace?: string;
      readonly selector: string;
      readonly cleansUp: boolean;
    }
  /** `resource` is as an EncryptionConfiguration names it, such as `secrets` or `*.apps`. */
  | { readonly type: 're-encrypt'; readonly resource: string };

type NodeAction =
  | { readonly type: 'drain'; readonly mayBeGone?: boolean }
  /** Unless it was cordoned before the drain. */
  | { readonly type: 'uncordon' }
  | { readonly type: 'delete-node' }
  | { readonly type: 'wait-for-node' }
  /** Until its kubelet reports another boot. Before that, Ready is what it said before it went down. */
  | { readonly type: 'wait-for-new-boot'; readonly earlier: string }
  | { readonly type: 'wait-for-kubelet-version'; readonly version: string }
  | { readonly type: 'taint-node'; readonly add: Taint[]; readonly remove: Taint[] }
  | { readonly type: 'label-node'; readonly set: [string, string][]; readonly remove: string[] }
  /** Copies the manifest of a user's static pod, and waits for the new mirror pod. */
  | {
      readonly type: 'replace-static-pod';
      readonly manifest: FileToCopy;
      readonly name: string;
      readonly namespace?: string;
    };

/** Marks a node that a step cordoned, so that a second run of the step still knows. */
export const CORDONED = 'cdk8s-kubeadm/cordoned-by-plan';

export const API_BASH: BashTable<ApiAction> = {
  drain: ({ on, mayBeGone }, { drainFlags = [] }) => {
    // Pods on a dead machine never finish, and are not waited for long.
    const flags = [
      '--ignore-daemonsets',
      '--delete-emptydir-data',
      '--skip-wait-for-delete-timeout',
      '120',
      '--timeout',
      '15m',
      ...drainFlags,
    ];
    const drain = `kubectl drain ${nodeWord(on)} ${shellWords(flags)}`;
    const find = `found=$(kubectl get node ${nodeWord(on)} --ignore-not-found -o name)`;
    const mark = [
      `cordoned=$(kubectl get node ${nodeWord(on)} -o 'jsonpath={.spec.unschedulable}')`,
      `[ -n "$cordoned" ] || kubectl annotate node ${nodeWord(on)} --overwrite ${CORDONED}=true`,
    ];
    return mayBeGone
      ? [find, `if [ -n "$found" ]; then\n${indented([...mark, drain])}\nfi`]
      : [...mark, drain];
  },
  uncordon: ({ on }) => [
    `ours=$(kubectl get node ${nodeWord(on)} -o 'jsonpath={.metadata.annotations.${CORDONED}}')`,
    `[ -z "$ours" ] || kubectl uncordon ${nodeWord(on)}`,
    `kubectl annotate node ${nodeWord(on)} ${CORDONED}-`,
  ],
  'delete-node': ({ on }) => until(`kubectl delete node ${nodeWord(on)} --ignore-not-found`),
  'wait-for-node': ({ on }) =>
    until(`kubectl wait node/${nodeWord(on)} --for=condition=Ready --timeout 10s`),
  'wait-for-new-boot': ({ on, earlier }) =>
    until(
      `kubectl get node ${nodeWord(on)} -o 'jsonpath={.status.nodeInfo.bootID}' | grep -vF ${shellWord(earlier)}`,
    ),
  'wait-for-kubelet-version': ({ on, version }) => {
    const field = `'jsonpath={.status.nodeInfo.kubeletVersion}'`;
    return until(`kubectl get node ${nodeWord(on)} -o ${field} | grep -E '^v${version}($|[-+])'`);
  },
  'taint-node': ({ on, add, remove }) => {
    const added = add.map(
      ({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`,
    );
    const removed = remove.map(({ key, effect }) => `${key}:${effect}`);
    // Removing a taint that is not there is an error, so it is set first.
    return [
      ...editNode('taint', on, [...added, ...removed]),
      ...editNode(
        'taint',
        on,
        removed.map((taint) => `${taint}-`),
      ),
    ];
  },
  'label-node': ({ on, set, remove }) =>
    editNode('label', on, [
      ...set.map((label) => label.join('=')),
      ...remove.map((key) => `${key}-`),
    ]),
  'replace-static-pod': ({ on, manifest, name, namespace = 'default' }, workspace) => {
    const mirror = `-n ${shellWord(namespace)} pod/${shellWord(`${name}-`)}${nodeWord(on)}`;
    const uid = `kubectl get ${mirror} --ignore-not-found -o 'jsonpath={.metadata.uid}'`;
    const sum = ssh(on, `cksum ${manifest.path} 2>/dev/null || true`);
    return [
      `uid=$(${uid})`,
      `sum=$(${sum})`,
      sendFiles(workspace, on, [manifest], unpack([manifest], workspace)),
      `[ "$sum" != "$(${sum})" ] || uid=`,
      until(
        `new=$(${uid}) && [ "$new" != "$uid" ] && kubectl wait ${mirror} --for=condition=Ready`,
      ),
    ];
  },
  'delete-object': ({ object, namespace }) =>
    shellWords([
      'kubectl',
      'delete',
      ...(namespace ? ['-n', namespace] : []),
      object,
      '--ignore-not-found',
    ]),
  'wait-for-sync': ({ object, namespace, text }) =>
    until(`${kubectlIn(namespace)} get ${shellWord(object)} -o yaml | grep -F ${shellWord(text)}`),
  'wait-for-rollout': ({ object, namespace }) =>
    `${kubectlIn(namespace)} rollout status ${shellWord(object)} --timeout 30m`,
  'replace-kube-proxy-pods': ({ namespace, selector, cleansUp }) => {
    const kubectl = kubectlIn(namespace);
    const successor = `-l ${shellWord(selector)} --field-selector "spec.nodeName=$node"`;
    const replacePod = [
      `node=$(${kubectl} get "$pod" -o 'jsonpath={.spec.nodeName}')`,
      ...(cleansUp ? [`${kubectl} exec "$pod" -- kube-proxy --cleanup`] : []),
      `${kubectl} delete "$pod"`,
      until(`${kubectl} wait pod ${successor} --for=condition=Ready`),
    ];
    return [
      `pods=$(${kubectl} get pods -l ${shellWord(selector)} -o name)`,
      `for pod in $pods; do\n${indented(replacePod)}\ndone`,
    ];
  },
  're-encrypt': ({ resource }) => {
    const [, group] = /^\*\.(.*)$/.exec(resource) ?? [];
    if (group === undefined) {
      return rewriteAll(shellWord(resource));
    }
    const only = group === '*' ? '' : ` --api-group=${shellWord(group)}`;
    return [
      `resources=$(kubectl api-resources --verbs list,patch -o name${only})`,
      `for resource in $resources; do ${rewriteAll('"$resource"')}; done`,
    ];
  },
};

function kubectlIn(namespace: string = 'default'): string {
  return `kubectl -n ${shellWord(namespace)}`;
}

function editNode(verb: 'taint' | 'label', on: Machine, words: string[]): string[] {
  return words.length > 0
    ? [`kubectl ${verb} node ${nodeWord(on)} --overwrite ${shellWords(words)}`]
    : [];
}

/** Removing an annotation that no object has changes nothing else, and shows no content. */
function rewriteAll(resource: string): string {
  return `kubectl annotate ${resource} --all --all-namespaces cdk8s-kubeadm/none- >/dev/null`;
}
