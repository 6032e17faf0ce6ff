import { hostPort } from '../../../core/address';
import { unique } from '../../../core/collections';
import { ClusterModel } from '../../../model/cluster';
import { Flag } from '../../../model/flags';
import { findsOwnAddress, Host } from '../../../model/host';
import { Taint } from '../../../model/node';
import { settingsOf } from '../../../model/settings';
import { PORT } from '../../../upstream/defaults';
import { SingleAction, when } from '../actions/action';
import { KubeletChange } from '../actions/kubeadm';
import { machineOf } from '../actions/ssh';
import { HostChanges } from '../host-changes';
import { holdsSecret } from '../host-changes/kubelet';

/** Gives the kubelet its new config and flags. During an upgrade, kubeadm has written the config. */
export function reconfigureKubelet(
  changes: HostChanges,
  { rewritesConfig, restarts }: Pick<KubeletChange, 'rewritesConfig' | 'restarts'>,
): SingleAction[] {
  const { transition, after } = changes;
  const flags = changedFlags(changes);
  return when(rewritesConfig || flags.length > 0 || restarts, {
    type: 'reconfigure-kubelet',
    on: machineOf(after),
    rewritesConfig,
    patchesFolder: after.node?.patchesFolder,
    flags,
    findsAddress: findsOwnAddress(after),
    restarts,
    checkpoints: changes.checkpoints,
    healthUrl: healthUrlOf(transition.after, after),
  });
}

function changedFlags({ before, after }: HostChanges): KubeletChange['flags'] {
  const flagsOf = ({ node }: Host): readonly Flag[] => node?.kubeletFlags.all ?? [];
  const valuesOf = (host: Host, name: string): string[] =>
    flagsOf(host)
      .filter((flag) => flag.name === name)
      .map(({ value }) => String(value));
  return unique([after, before].flatMap(flagsOf).map(({ name }) => name))
    .filter((name) => !holdsSecret(after, name))
    .filter(
      (name) => JSON.stringify(valuesOf(before, name)) !== JSON.stringify(valuesOf(after, name)),
    )
    .map((name) => [name, valuesOf(after, name)]);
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

function healthUrlOf(cluster: ClusterModel, { kubelet }: Host): string | undefined {
  const settings = kubelet && settingsOf(cluster, kubelet);
  const port = settings?.number('healthzPort') ?? PORT.kubeletHealth;
  const address = settings?.text('healthzBindAddress') ?? '127.0.0.1';
  return port === 0 ? undefined : `http://${hostPort(address, port)}/healthz`;
}

/** The labels and taints that a node registered with are the API's from then on. */
export function relabel({ before, after }: HostChanges): SingleAction[] {
  const on = machineOf(after);
  const [oldTaints, taints] = [before, after].map(({ node }) => node?.taints ?? []);
  const isSame = (a: Taint, b: Taint): boolean => a.key === b.key && a.effect === b.effect;
  const add = taints.filter(
    (taint) => !oldTaints.some((old) => isSame(old, taint) && old.value === taint.value),
  );
  const remove = oldTaints.filter((old) => !taints.some((taint) => isSame(old, taint)));

  const [oldLabels, labels] = [before, after].map(
    ({ node }) => node?.labels ?? new Map<string, string>(),
  );
  const set = [...labels].filter(([key, value]) => oldLabels.get(key) !== value);
  const unset = [...oldLabels.keys()].filter((key) => !labels.has(key));
  return [
    ...when(add.length + remove.length > 0, { type: 'taint-node', on, add, remove }),
    ...when(set.length + unset.length > 0, { type: 'label-node', on, set, remove: unset }),
  ];
}
