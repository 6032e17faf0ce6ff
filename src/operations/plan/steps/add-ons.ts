import { listed } from '../../../core/wording';
import { isKubeadmDnsObject } from '../../../model/dns';
import { helmCommands, HelmRelease } from '../../../model/helm';
import { addOnApplicationFile } from '../../../model/layout';
import { ClusterFolder } from '../../../model/load/cluster-folder';
import { Program } from '../../../model/program';
import { Document } from '../../../model/read/value';
import { Action, when } from '../actions/action';
import { PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { fieldChanges } from '../compare/fields';
import { ObjectChanges, titleOf } from '../compare/objects';
import { dnsSteps, handsDnsBack } from '../dns';
import { Transition } from '../transition';

/** Rolls a new kube-proxy configuration out to every node, where Argo CD does not do all of that. */
export function kubeProxyStep({ before, after }: Transition, { syncs }: ObjectChanges): PlanStep[] {
  const [old, wanted] = [before, after].map((cluster) =>
    cluster.programsNamed('kube-proxy').find(({ container }) => container),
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
  const { namespace } = daemonSet;
  const object = `daemonset/${daemonSet.name}`;
  const configMap = `configmap/${(wanted.config as Document).container?.name}`;
  const labels = daemonSet.get('spec', 'selector', 'matchLabels').entries;
  const selector = labels.map(({ key, text }) => `${key}=${text}`).join();
  const checksums = daemonSet
    .get('spec', 'template', 'metadata', 'annotations')
    .entries.filter(({ key }) => String(key).endsWith('checksum'));
  return [
    {
      host: null,
      title:
        oldMode === mode
          ? 'Restart kube-proxy, whose pods do not roll by themselves'
          : `See kube-proxy from the ${oldMode} mode to ${mode}`,
      actions: [
        { type: 'wait-for-sync', namespace, object: configMap, text: `mode: ${mode}` },
        ...checksums.map(({ text = '' }): Action => ({
          type: 'wait-for-sync',
          namespace,
          object,
          text,
        })),
        ...when(rolls, { type: 'wait-for-rollout', namespace, object }),
        ...when(!rolls || cleansUp, {
          type: 'replace-kube-proxy-pods',
          namespace,
          selector,
          cleansUp,
        }),
      ],
      restarts: ['kube-proxy'],
      waitsFor: "Argo CD's sync, and then a new pod on every node",
      rollback: REVERSE_PLAN,
    },
  ];
}

/** The releases that are new, or whose chart or values differ. */
export function changedReleases({ oldFolder, newFolder }: Transition): HelmRelease[] {
  const textOf = ({ files }: ClusterFolder, release: HelmRelease): string =>
    [...helmCommands(release, ''), files.get(release.valuesFile)?.text].join();
  const old = releasesOf(oldFolder).map((release) => textOf(oldFolder, release));
  return releasesOf(newFolder).filter((release) => !old.includes(textOf(newFolder, release)));
}

export function releasesOf({ model }: ClusterFolder): HelmRelease[] {
  return model.record?.helmReleases ?? [];
}

/** Whether it has an Application, and Argo CD was set to sync such before this change. */
export function isLeftToArgoCd(
  { oldFolder, newFolder }: Transition,
  { name }: HelmRelease,
): boolean {
  return (
    newFolder.files.has(addOnApplicationFile(name)) &&
    releasesOf(oldFolder).some((old) => oldFolder.files.has(addOnApplicationFile(old.name)))
  );
}

export function helmStep(transition: Transition): PlanStep[] {
  const releases = changedReleases(transition).filter((each) => !isLeftToArgoCd(transition, each));
  const step: PlanStep = {
    host: null,
    title: `Upgrade the Helm release of ${listed(releases.map(({ name }) => name))}`,
    actions: [{ type: 'upgrade-helm-releases', releases }],
    restarts: ['the pods that the chart rolls'],
    rollback: 'Run "helm rollback" on the release.',
  };
  return releases.length > 0 ? [step] : [];
}

/** Deals with what has left the manifests and is still in the cluster. kubeadm gets its CoreDNS back. */
export function deleteKeptObjects(
  transitions: readonly Transition[],
  left: readonly Document[],
): PlanStep[] {
  const sparesDns = transitions.some(handsDnsBack);
  const kept = left.filter((object) => !(sparesDns && isKubeadmDnsObject(object)));
  const step: PlanStep = {
    host: null,
    title: `Delete what Argo CD is told never to prune: ${listed(kept.map(titleOf))}`,
    actions: deleteObjects(kept),
    restarts: [],
    rollback: 'Revert the change. Argo CD creates the objects again.',
  };
  return [...dnsSteps(transitions), ...(kept.length > 0 ? [step] : [])];
}

export function deleteObjects(objects: readonly Document[]): Action[] {
  // Workloads come last in the manifests and must go first, while they still have their rights.
  return [...objects].reverse().map(({ kind, group, name, namespace }) => ({
    type: 'delete-object',
    object: `${kind.toLowerCase()}${group && `.${group}`}/${name}`,
    namespace,
  }));
}

function modeOf({ config }: Program): string {
  return config?.get('mode').text || 'iptables';
}
