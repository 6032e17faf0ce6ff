// Works out what a host that stays must have done to it. Each file that differs is first sorted by
// how it gets there: copied, removed, held back for its pod's restart, or left out because only a
// first boot uses it. Then its consumers are found: from the effects that `cluster.json` records,
// and from the flags and mounts of the programs. A file with no known consumer is reported.
import { posix } from 'node:path';
import { unique } from '../../core/collections';
import { cleanPath } from '../../core/paths';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { ETCD_MANIFEST, HOST_PATH, KUBEADM_FILES } from '../../model/host-paths';
import { isInFolder } from '../../model/layout';
import { secretRefAt } from '../../model/placeholder';
import { Program } from '../../model/program';
import { usesIpvs } from '../../model/proxy-mode';
import { documentsOf } from '../../model/read/file';
import { floorsOf, runtimePackageOf } from '../../model/runtime';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { manifestOf, Pod } from './actions/pods';
import { staleCheckpoints } from './checkpoints';
import { Unknown } from './cluster-plan';
import { fieldChanges } from './compare/fields';
import { isReadByKubelet, isStillNeeded, kubeadmPods, podsReading } from './readers';
import { RetainedHost, Transition } from './transition';

/** The fields of the ClusterConfiguration that each of kubeadm's static pods is made from. */
const POD_FIELDS: Record<Pod, RegExp> = {
  etcd: /^(etcd\.local|imageRepository)/,
  'kube-apiserver': /^(apiServer(?!\.timeoutForControlPlane)|etcd\.external|imageRepository)/,
  'kube-controller-manager': /^(controllerManager|clusterName|imageRepository)/,
  'kube-scheduler': /^(scheduler|imageRepository)/,
};
/** Those that only need uploading, or that another part of the plan deals with. */
const OTHER_FIELDS =
  /^(apiVersion|kubernetesVersion|apiServer|etcd|dns|proxy|networking|controlPlaneEndpoint|certificatesDir|(caC|c)ertificateValidityPeriod)\b/;

/** kubeadm's certificates, by the field that holds their extra names. */
const CERTIFICATE_FIELDS = {
  apiserver: /^apiServer\.certSANs/,
  'etcd-server': /^etcd\.local\.serverCertSANs/,
  'etcd-peer': /^etcd\.local\.peerCertSANs/,
};
export type Certificate = keyof typeof CERTIFICATE_FIELDS;

/** The plan's own actions use these, whoever wrote them. Until then, they do nothing. */
const RUN_BY_THE_PLAN = [...KUBEADM_FILES, HOST_PATH.installPackages, HOST_PATH.etcdCare];

/** What a running host must have done to it. */
export class HostChanges {
  public readonly copy: string[] = [];
  public readonly remove: string[] = [];
  /** Reloaded for all hosts at once, before new ones join. */
  public readonly firewall: string[] = [];
  /** Manifests whose arrival restarts their pod, so that each is copied at its own moment. */
  public readonly staticPods: string[] = [];
  public readonly pods = new Set<Pod>();
  public readonly certificates: Certificate[] = [];
  /** What restarts for the files, most of it by the bootstrap script. */
  public readonly services = new Set<string>();
  /** The units that read a removed file, and that the script no longer restarts. */
  public readonly restartsAfterRemoval: string[] = [];
  /** Files that left the description and stay on the host, because something still needs them. */
  public readonly handedOver: string[] = [];
  /** The kubelet's, which its new settings contradict. */
  public readonly checkpoints: string[] = [];
  public readonly unknown: Unknown[] = [];
  public runsBootstrap = false;
  public installsPackages = false;
  public replacesRuntime = false;
  /** The new runtime is known to meet a floor that the old one may not. */
  public raisesRuntime = false;
  public rewritesKubeletConfig = false;
  public restartsKubelet = false;
  /** etcd's `--initial-*` flags differ, and nothing else in its manifest. */
  public hasInertEtcdFlags = false;

  constructor(
    /** From the folder that this host is at. */
    public readonly transition: Transition,
    public readonly before: Host,
    public readonly after: Host,
    public readonly stale: ReadonlySet<string>,
  ) {}

  public get changesMinor(): boolean {
    const { upgrade } = this.transition;
    return upgrade !== undefined && upgrade.to.minor !== upgrade.from.minor;
  }

  public doNotUnderstand(subject: string, reason: string): void {
    this.unknown.push({ subject, hosts: [this.after.name], reason });
  }
}

export function hostChangesOf(
  transition: Transition,
  { before, after, stale = new Set() }: RetainedHost,
): HostChanges {
  const changes = new HostChanges(transition, before, after, stale);
  const isControlPlane = after.role === 'control-plane';
  const programs = isControlPlane ? kubeadmPods(transition.after) : [];
  for (const path of unique([...after.files.keys(), ...before.files.keys()])) {
    const differs = stale.has(path) || !isSameFile(transition, changes, path);
    if (differs && classifyFileChange(transition, changes, path)) {
      findConsumers(transition, changes, path, programs);
    }
  }
  compareSteps(changes);
  findRestartsAfterRemoval(changes);
  comparePackages(changes);
  changes.checkpoints.push(...staleCheckpoints(transition, { before, after }));

  for (const { name } of programs) {
    if (transition.changes(POD_FIELDS[name as Pod]) || stale.has(manifestOf(name as Pod))) {
      changes.pods.add(name as Pod);
    }
  }
  for (const [name, field] of isControlPlane ? Object.entries(CERTIFICATE_FIELDS) : []) {
    if (transition.changes(field)) {
      changes.certificates.push(name as Certificate);
    }
  }
  if (isControlPlane && transition.endpointMove) {
    changes.pods.add('kube-apiserver');
    changes.certificates.push(
      ...(changes.certificates.includes('apiserver') ? [] : ['apiserver' as const]),
    );
  }
  changes.rewritesKubeletConfig ||= stale.has(DEFAULT_PATH.kubeletConfig);
  compareNodes(changes);
  return changes;
}

/** The changed fields of the ClusterConfiguration that no step makes take effect. */
export function unknownSettings({ configFields }: Transition): Unknown[] {
  const known = [...Object.values(POD_FIELDS), OTHER_FIELDS];
  return configFields
    .filter((field) => !known.some((pattern) => pattern.test(field)))
    .map((field) => ({
      subject: `ClusterConfiguration ${field}`,
      reason: 'It is uploaded, so the next join or upgrade sees it. Nothing restarts for it.',
    }));
}

function isSameFile(transition: Transition, { before, after }: HostChanges, path: string): boolean {
  const text = before.files.get(path)?.text;
  if (text === undefined || text !== after.files.get(path)?.text) {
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

/** Decides how a changed file reaches the host. True if something may still have to read it. */
function classifyFileChange(transition: Transition, changes: HostChanges, path: string): boolean {
  const { before, after } = changes;
  if (!after.files.has(path)) {
    return classifyRemoval(transition, changes, path);
  }
  const { effects } = after.record.files[path];
  if (effects?.firstBootOnly) {
    return false;
  }
  if (effects?.reloadsFirewall && before.files.has(path)) {
    changes.firewall.push(path);
    return false;
  }
  if (!isStaticPod(path)) {
    changes.copy.push(path);
    return true;
  }
  const [old, wanted] = [before, after].map(({ files }) => documentsOf(files.get(path))[0]?.raw);
  const fields = fieldChanges(old, wanted).map(({ field }) => field);
  if (path !== ETCD_MANIFEST || !after.etcd) {
    changes.staticPods.push(
      ...(fields.length > 0 || !wanted || changes.stale.has(path) ? [path] : []),
    );
  } else if (
    changes.stale.has(path) ||
    fields.some((field) => !/\.command\[--initial-cluster(-state|-token)?\]$/.test(field))
  ) {
    changes.pods.add('etcd');
  } else {
    changes.hasInertEtcdFlags = fields.length > 0;
  }
  return false;
}

function classifyRemoval(
  { before, after }: Transition,
  changes: HostChanges,
  path: string,
): boolean {
  if (isAuthorityFile(before, path) || path === HOST_PATH.cloudConfig) {
    return false;
  }
  if (isInFolder(path, HOST_PATH.bootstrapFolder)) {
    changes.remove.push(...(changes.after.node?.isInit ? [] : [HOST_PATH.bootstrapFolder]));
    return false;
  }
  if (isStillNeeded(after, changes.after, path)) {
    changes.handedOver.push(path);
    return false;
  }
  changes.remove.push(path);
  return !isStaticPod(path);
}

/** The init node gets the CAs from us, but from then on they are kubeadm's, on every control plane. */
function isAuthorityFile({ certificatesDir }: ClusterModel, path: string): boolean {
  const folder = path.replace(/(\/etcd)?\/ca\.(crt|key)$/, '');
  return folder === certificatesDir || folder === DEFAULT_PATH.pki;
}

function isStaticPod(path: string): boolean {
  return posix.dirname(path) === DEFAULT_PATH.staticPods;
}

/** An installed containerd moves only to one that the user names, or for the floor of a new minor. */
function comparePackages(changes: HostChanges): void {
  const { transition, before, after } = changes;
  if (!after.record.packages) {
    return;
  }
  const [old, runtime] = [before, after].map(runtimePackageOf);
  const hasFloor = floorsOf(transition.after, after).containerd !== undefined;
  const isRequired = hasFloor && changes.changesMinor && runtime?.followsFloor;
  const isChosen = runtime?.isNamed && !!(before.record.packages ?? runtime.version);
  changes.replacesRuntime = old?.entry !== runtime?.entry && !!(isRequired || isChosen);
  changes.raisesRuntime = changes.replacesRuntime && hasFloor && !!(isRequired || runtime?.version);
  if (changes.replacesRuntime) {
    changes.services.add('containerd.service');
  }
  // Where IPVS runs already, it has what it needs, though the first release did not install ipset.
  const present = [
    ...(before.record.packages ?? []),
    ...(usesIpvs(transition.before) ? ['ipset'] : []),
  ];
  const added = after.record.packages
    .slice(runtime ? 1 : 0)
    .filter((name) => !present.includes(name));
  changes.installsPackages =
    changes.replacesRuntime || (!!before.record.packages && added.length > 0);
}

function compareSteps(changes: HostChanges): void {
  const [oldSteps, steps] = [changes.before, changes.after].map(({ record }) =>
    Object.values(record.steps ?? {}),
  );
  const known = new Set(oldSteps.map(({ checksum }) => checksum));
  for (const { checksum, restarts = [] } of steps) {
    if (checksum !== undefined && !known.has(checksum)) {
      changes.runsBootstrap = true;
      restarts.forEach((unit) => changes.services.add(unit));
    }
  }
}

function findRestartsAfterRemoval(changes: HostChanges): void {
  const { before, after, remove } = changes;
  const units = unique(
    remove.flatMap((path) => before.record.files[path]?.effects?.restartsOnRemove ?? []),
  );
  const byScript = Object.values(after.record.steps ?? {}).flatMap(
    ({ restarts }) => restarts ?? [],
  );
  const gone = remove.map((path) => posix.basename(path));
  for (const unit of units.filter((each) => !gone.includes(each))) {
    changes.services.add(unit);
    changes.restartsAfterRemoval.push(...(byScript.includes(unit) ? [] : [unit]));
  }
}

function findConsumers(
  transition: Transition,
  changes: HostChanges,
  path: string,
  programs: Program[],
): void {
  const { before, after } = changes;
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
    changes.doNotUnderstand(
      path,
      `The plan does not know what reads this file. It is copied${also}.`,
    );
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
    changes.doNotUnderstand(path, 'The patch is copied. kubeadm applies it at the next upgrade.');
  } else if (!changes.after.kubelet?.config || !changes.before.kubelet?.config) {
    changes.rewritesKubeletConfig = true;
  }
}

/** Whether a kubelet flag's value comes from the secrets file, and so fits no command line. */
export function holdsSecret({ node }: Host, name: string): boolean {
  const flag = node?.kubeletFlags.get(name);
  return flag !== undefined && flag.value === undefined;
}

function compareNodes(changes: HostChanges): void {
  const { before, after } = changes;
  const [old, wanted] = [before, after].map(({ node, kubelet }) => node && kubelet?.config?.raw);
  changes.rewritesKubeletConfig ||= old !== wanted && fieldChanges(old, wanted).length > 0;
  changes.restartsKubelet ||= changes.rewritesKubeletConfig;
  for (const { name, at } of after.node?.kubeletFlags.all ?? []) {
    const earlier = before.node?.kubeletFlags.get(name)?.at.raw;
    if (holdsSecret(after, name) && fieldChanges(earlier, at.raw).length > 0) {
      const reason = `Its value is a secret. Put it into ${DEFAULT_PATH.kubeletFlags} yourself.`;
      changes.doNotUnderstand(`The kubelet's --${name}`, reason);
    }
  }
  const [oldSocket, socket] = [before, after].map(
    ({ node }) => node?.registration.get('criSocket').text,
  );
  if (oldSocket !== socket) {
    const reason = 'A node keeps the runtime that it joined with. Plan with --replace to move it.';
    changes.doNotUnderstand('nodeRegistration.criSocket', reason);
  }
}
