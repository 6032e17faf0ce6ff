import { ownValue, unique } from '../../core/collections';
import { ClusterModel } from '../../model/cluster';
import { FlagSet } from '../../model/flags';
import { imageVersion } from '../../model/images';
import { patchPod } from '../../model/patched-pods';
import { Program } from '../../model/program';
import { releaseAt } from '../../model/release';
import { KUBEADM_FLAGS, OPTIONAL_VOLUME, StaticPodName } from '../../upstream/static-pods';
import { Report, Rule } from '../rule';

const AT_NEXT_UPGRADE = 'The next upgrade writes the pod from the configuration';

function valuesOf(flags: FlagSet, name: string): string | undefined {
  const values = flags.all.filter((flag) => flag.name === name).map(({ value }) => value);
  return values.includes(undefined) ? undefined : values.sort().join();
}

function compareFlags(report: Report, pod: Program, wanted: Program): void {
  const own = KUBEADM_FLAGS[pod.name as StaticPodName];
  for (const name of unique([...pod.flags.all, ...wanted.flags.all].map((flag) => flag.name))) {
    const [inPod, inConfig] = [pod.flags.get(name), wanted.flags.get(name)];
    const has = valuesOf(pod.flags, name);
    const expected = inConfig ? valuesOf(wanted.flags, name) : ownValue(own, name);
    if (inConfig && !inPod) {
      report(
        inConfig.at,
        `--${name} is in the configuration, but the ${pod.name} pod runs without it. ${AT_NEXT_UPGRADE}, and adds it.`,
        { remedy: 'Write the pod again with "kubeadm init phase", or remove the flag.' },
      );
    } else if (inPod && !inConfig && !Object.hasOwn(own, name)) {
      report(
        inPod.at,
        `The ${pod.name} pod has --${name}, which the configuration lacks. ${AT_NEXT_UPGRADE}, and drops it.`,
      );
    } else if (
      inPod &&
      has !== undefined &&
      expected !== undefined &&
      ![has, inPod.value].includes(expected) &&
      inPod.value !== inConfig?.value
    ) {
      report(
        inPod.at,
        `The ${pod.name} pod has another --${name} than the configuration gives it. ${AT_NEXT_UPGRADE}, and changes it.`,
      );
    }
  }
}

function compareMounts(report: Report, pod: Program, wanted: Program): void {
  for (const { at, name = '', mountPath } of pod.mounts ?? []) {
    const isKnown = wanted.mounts?.some((mount) => mount.mountPath === mountPath);
    if (at && mountPath && !isKnown && !OPTIONAL_VOLUME.test(name)) {
      report(
        at,
        `The ${pod.name} pod mounts ${mountPath}, which the configuration lacks. ${AT_NEXT_UPGRADE}, and drops it.`,
      );
    }
  }
}

function compareImage(cluster: ClusterModel, report: Report, { name, container }: Program): void {
  const stated = cluster.config('kubernetesVersion');
  const [wanted, running] = [releaseAt(stated), imageVersion(container?.image)];
  const isExact = /\d\.\d+\.\d/.test(stated.string ?? '');
  if (container && name !== 'etcd' && isExact && running && running.text !== wanted?.text) {
    report(
      container.at.get('image'),
      `The ${name} pod runs ${running.text}, but kubernetesVersion is ${wanted?.text}.`,
      {
        remedy:
          'Finish the upgrade on this machine with "kubeadm upgrade node", or correct kubernetesVersion.',
      },
    );
  }
}

export const STATIC_POD_DIFFERS: Rule = {
  id: 'static-pod-differs',
  severity: 'warning',
  breaks:
    "A static pod's flags, mounts or version differ from the ClusterConfiguration. The next upgrade overwrites a manual edit, and a joining control plane never gets it.",
  fix: 'Put the setting in extraArgs or extraVolumes of the ConfigMap kubeadm-config, or in a patch that every upgrade is given.',
  check(cluster, report) {
    if (cluster.record) {
      return;
    }
    for (const pod of cluster.programs.filter(({ container }) => container?.workload.isStatic)) {
      const shared = cluster
        .programsNamed(pod.name)
        .find(({ startedBy }) => startedBy === 'kubeadm');
      if (!shared || !Object.hasOwn(KUBEADM_FLAGS, pod.name)) {
        continue;
      }
      const [host] = pod.hosts;
      const node =
        cluster.controlPlanes.find((each) => each.host === host) ?? cluster.controlPlanes[0];
      const patches = node
        ? cluster.patchFilesOf(node)
        : cluster.files
            .filter((file) => file.role === 'patch' && (file.host ?? host) === host)
            .map(({ source }) => source);
      if (!patches) {
        cluster.unchecked.add(
          'The static pods were not compared with the configuration: its patches are not in the input.',
        );
        continue;
      }
      const wanted = patchPod(shared, patches).program;
      compareFlags(report, pod, wanted);
      compareMounts(report, pod, wanted);
      compareImage(cluster, report, pod);
    }
  },
};
