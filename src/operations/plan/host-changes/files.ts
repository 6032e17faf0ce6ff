// Each file that differs is first sorted by how it reaches the host: copied, removed, held back for
// its pod's restart, or left out because only a first boot uses it. Then its consumers are found: from
// the effects that `cluster.json` records, and from the flags and mounts of the programs.
import { posix } from 'node:path';
import { unique } from '../../../core/collections';
import { cleanPath } from '../../../core/paths';
import { ClusterModel } from '../../../model/cluster';
import { Host } from '../../../model/host';
import { ETCD_MANIFEST, HOST_PATH, KUBEADM_FILES } from '../../../model/host-paths';
import { isInFolder } from '../../../model/layout';
import { secretRefAt } from '../../../model/placeholder';
import { Program } from '../../../model/program';
import { documentsOf } from '../../../model/read/file';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { Pod } from '../actions/pods';
import { fieldChanges } from '../compare/fields';
import { isReadByKubelet, isStillNeeded, kubeadmPodsOn, podsReading } from '../readers';
import { HostChanges } from './changes';

/** The plan's own actions use these, whoever wrote them. Until then, they do nothing. */
const RUN_BY_THE_PLAN = [...KUBEADM_FILES, HOST_PATH.installPackages, HOST_PATH.etcdCare];
const ETCD_INITIAL_FLAG = /\.command\[--initial-cluster(-state|-token)?\]$/;

export function compareFiles(changes: HostChanges): void {
  const { before, after, stale } = changes;
  for (const path of unique([...after.files.keys(), ...before.files.keys()])) {
    if (!after.files.has(path)) {
      addRemovedFile(changes, path);
    } else if (stale.has(path) || !isSameFile(changes, path)) {
      addChangedFile(changes, path);
    }
  }
}

function isSameFile({ transition, before, after }: HostChanges, path: string): boolean {
  const text = before.files.get(path)?.text;
  if (text !== after.files.get(path)?.text) {
    return false;
  }
  // A certificate's placeholder stays the same when its names change.
  const ref = secretRefAt(text);
  const [oldRequest, request] = [transition.before, transition.after].map(({ record }) =>
    ref?.kind === 'certificate' ? JSON.stringify(record?.certificates[ref.id]) : undefined,
  );
  const [old, wanted] = [before, after].map(({ record }) => record.files[path]);
  return old.mode === wanted.mode && old.owner === wanted.owner && oldRequest === request;
}

function addChangedFile(changes: HostChanges, path: string): void {
  const { effects } = changes.after.record.files[path];
  if (effects?.firstBootOnly) {
    return;
  }
  if (effects?.reloadsFirewall && changes.before.files.has(path)) {
    changes.firewall.push(path);
  } else if (isStaticPod(path)) {
    addStaticPod(changes, path);
  } else {
    changes.copy.push(path);
    findConsumers(changes, path);
  }
}

function addStaticPod(changes: HostChanges, path: string): void {
  const { before, after } = changes;
  const isStale = changes.stale.has(path);
  const [old, wanted] = [before, after].map(({ files }) => documentsOf(files.get(path))[0]?.raw);
  const fields = fieldChanges(old, wanted).map(({ field }) => field);
  if (path === ETCD_MANIFEST && after.etcd) {
    if (isStale || fields.some((field) => !ETCD_INITIAL_FLAG.test(field))) {
      changes.pods.add('etcd');
    } else {
      changes.hasInertEtcdFlags = fields.length > 0;
    }
  } else if (isStale || fields.length > 0 || !wanted) {
    changes.staticPods.push(path);
  }
}

function addRemovedFile(changes: HostChanges, path: string): void {
  const { transition, after } = changes;
  if (isAuthorityFile(transition.before, path) || path === HOST_PATH.cloudConfig) {
    return;
  }
  if (isInFolder(path, HOST_PATH.bootstrapFolder)) {
    if (!after.node?.isInit) {
      changes.remove.push(HOST_PATH.bootstrapFolder);
    }
  } else if (isStillNeeded(transition.after, after, path)) {
    changes.handedOver.push(path);
  } else {
    changes.remove.push(path);
    if (!isStaticPod(path)) {
      findConsumers(changes, path);
    }
  }
}

/** The init node gets the CAs from us, but from then on they are kubeadm's, on every control plane. */
function isAuthorityFile({ certificatesDir }: ClusterModel, path: string): boolean {
  const folder = path.replace(/(\/etcd)?\/ca\.(crt|key)$/, '');
  return folder === certificatesDir || folder === DEFAULT_PATH.pki;
}

function isStaticPod(path: string): boolean {
  return posix.dirname(path) === DEFAULT_PATH.staticPods;
}

function findConsumers(changes: HostChanges, path: string): void {
  const { transition, before, after } = changes;
  const programs = kubeadmPodsOn(transition.after, after);
  if (RUN_BY_THE_PLAN.includes(path)) {
    return;
  }
  if (isPatch(after, path) || isPatch(before, path)) {
    return findPatchTarget(changes, path, programs);
  }
  const pods = podsReading(after, path, programs);
  pods.forEach((pod) => changes.pods.add(pod));
  const byKubelet = isReadByKubelet(after, path);
  changes.restartsKubelet ||= byKubelet;
  if (!after.files.has(path)) {
    return;
  }

  const { effects } = after.record.files[path];
  changes.runsBootstrap ||= effects?.rerunsBootstrap ?? false;
  effects?.restarts?.forEach((unit) => changes.services.add(unit));
  if (!effects && pods.length === 0 && !byKubelet) {
    const also = transition.upgrade ? '' : ', and nothing restarts for it';
    changes.addUnknown(path, `The plan does not know what reads this file. It is copied${also}.`);
  }
}

function isPatch({ node }: Host, path: string): boolean {
  return posix.dirname(path) === cleanPath(node?.patchesFolder ?? HOST_PATH.patches);
}

function findPatchTarget(changes: HostChanges, path: string, programs: Program[]): void {
  const pod = programs.find(({ name }) => posix.basename(path).startsWith(name));
  if (pod) {
    changes.pods.add(pod.name as Pod);
  } else if (!posix.basename(path).startsWith('kubeletconfiguration')) {
    changes.addUnknown(path, 'The patch is copied. kubeadm applies it at the next upgrade.');
  } else if (!changes.after.kubelet?.config || !changes.before.kubelet?.config) {
    changes.rewritesKubeletConfig = true;
  }
}
