import { shellWord, shellWords } from '../../../core/shell';
import { listed } from '../../../core/wording';
import { StoredCluster } from '../../../model/load/stored-cluster';
import { Program } from '../../../model/program';
import { Document } from '../../../model/read/value';
import { PlanStep } from '../cluster-plan';
import { fieldChanges } from '../compare/fields';
import { ObjectChanges, titleOf } from '../compare/objects';
import { Transition } from '../transition';
import { REVERSE_PLAN } from './host';
import { indented, until } from './target';

/** Sees a new kube-proxy configuration onto every node, where Argo CD does not do all of that. */
export function kubeProxyStep({ before, after }: Transition, { syncs }: ObjectChanges): PlanStep[] {
  const [old, wanted] = [before, after].map(({ model }) =>
    model.programsNamed('kube-proxy').find(({ container }) => container),
  );
  const daemonSet = wanted?.container?.workload.document;
  if (!old || !daemonSet || fieldChanges(old.config?.raw, wanted.config?.raw).length === 0) {
    return [];
  }
  const rolls = syncs.some((sync) => sync.object === titleOf(daemonSet) && sync.rollsPods);
  const [oldMode, mode] = [old, wanted].map(modeOf);
  if (rolls && oldMode === mode) {
    return [];
  }
  // kube-proxy clears away the nftables mode's rules, and that mode the others'. These two share chains.
  const cleansUp = [oldMode, mode].sort().join() === 'iptables,ipvs';
  const kubectl = `kubectl -n ${shellWord(daemonSet.namespace ?? 'default')}`;
  const object = shellWord(`daemonset/${daemonSet.name}`);
  const labels = daemonSet.get('spec', 'selector', 'matchLabels').entries;
  const selector = shellWord(labels.map(({ key, text }) => `${key}=${text}`).join());
  const synced = [
    [`configmap/${(wanted.config as Document).container?.name}`, `mode: ${mode}`],
    ...daemonSet
      .get('spec', 'template', 'metadata', 'annotations')
      .entries.filter(({ key }) => String(key).endsWith('checksum'))
      .map(({ text = '' }) => [`daemonset/${daemonSet.name}`, text]),
  ].map(([name, text]) => `${kubectl} get ${shellWord(name)} -o yaml | grep -F ${shellWord(text)}`);
  const replacePod = [
    `node=$(${kubectl} get "$pod" -o 'jsonpath={.spec.nodeName}')`,
    ...(cleansUp ? [`${kubectl} exec "$pod" -- kube-proxy --cleanup`] : []),
    `${kubectl} delete "$pod"`,
    until(
      `${kubectl} wait pod -l ${selector} --field-selector "spec.nodeName=$node" --for=condition=Ready`,
    ),
  ];
  return [
    {
      host: null,
      action:
        oldMode === mode
          ? 'Restart kube-proxy, whose pods do not roll by themselves'
          : `See kube-proxy from the ${oldMode} mode to ${mode}`,
      commands: [
        ...synced.map(until),
        ...(rolls ? [`${kubectl} rollout status ${object} --timeout 30m`] : []),
        ...(rolls && !cleansUp
          ? []
          : [
              `pods=$(${kubectl} get pods -l ${selector} -o name)`,
              `for pod in $pods; do\n${indented(replacePod)}\ndone`,
            ]),
      ],
      restarts: ['kube-proxy'],
      waitsFor: "Argo CD's sync, and then a new pod on every node",
      wayBack: REVERSE_PLAN,
    },
  ];
}

/** The cluster's README has the exact Helm command, with the chart's version. */
export function helmStep({ before, after, settings }: Transition): PlanStep[] {
  const valuesOf = ({ files }: StoredCluster): string[] =>
    [...files].filter(([path]) => path.startsWith('helm/')).map(([, { text }]) => text);
  const [old, wanted] = [before, after].map((side) =>
    [...side.helmCommands, ...valuesOf(side)].join(),
  );
  const commands = after.helmCommands.map((command) =>
    command.replace(/(?<=--values )\S+(\/helm\/\S+)/, (_, file) => shellWord(settings.dist + file)),
  );
  const { name, cni } = after.record;
  const step = {
    host: null,
    action: `Upgrade the Helm release of ${cni?.name ?? 'the pod network'}`,
    commands: [`export KUBECONFIG=$PWD/${name}.kubeconfig`, ...commands],
    restarts: ['the pods that the chart rolls'],
    wayBack: 'Run "helm rollback" on the release.',
  };
  return old !== wanted && commands.length > 0 ? [step] : [];
}

export function deleteKeptObjects({ kept }: ObjectChanges): PlanStep[] {
  // Workloads come last in the manifests and must go first, while they still have their rights.
  const commands = [...kept].reverse().map(({ kind, group, name, namespace }) => {
    const object = `${[kind.toLowerCase(), group || []].flat().join('.')}/${name}`;
    return shellWords([
      'kubectl',
      'delete',
      ...(namespace ? ['-n', namespace] : []),
      object,
      '--ignore-not-found',
    ]);
  });
  const step = {
    host: null,
    action: `Delete what Argo CD is told never to prune: ${listed(kept.map(titleOf))}`,
    commands,
    restarts: [],
    wayBack: 'Revert the change. Argo CD creates the objects again.',
  };
  return kept.length > 0 ? [step] : [];
}

function modeOf({ config }: Program): string {
  return config?.get('mode').text || 'iptables';
}
