import { posix } from 'node:path';
import { unique } from '../../core/collections';
import { HOST_PATH } from '../../model/host-paths';
import {
  documentsOf,
  ETCD_MANIFEST,
  HostFile,
  KUBEADM_FILES,
  Machine,
} from '../../model/load/stored-cluster';
import { placeholderName } from '../../model/placeholder';
import { hostPathOf, Program } from '../../model/program';
import { readFile } from '../../model/read/file';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { BootstrapScript, mentions } from './bootstrap-script';
import { Unknown } from './cluster-plan';
import { fieldChanges } from './compare/fields';
import { RetainedHost, Transition } from './transition';

/** The static pods whose process and health the plan knows, in the order of their restarts. */
export const PODS = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
] as const;
export type Pod = (typeof PODS)[number];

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

export const FIREWALL_FILES = [HOST_PATH.firewallRules, HOST_PATH.firewallLoader];
export const UNITS = '/etc/systemd/system/';
/** The founder gets these from us, but from then on they are kubeadm's, on every control plane. */
const AUTHORITIES = /^\/etc\/kubernetes\/pki\/(etcd\/)?ca\.(crt|key)$/;
const FIRST_BOOT_FOLDER = `${posix.dirname(HOST_PATH.bootstrapManifests)}/`;
const KUBELET_SERVICE = /^\/etc\/((default|sysconfig)\/kubelet$|systemd\/system\/kubelet\.service)/;
const READ_AT_EACH_USE = /^\/etc\/containerd\/certs\.d\//;
const WATCHER = /^\/usr\/local\/sbin\/restart-(.+)-on-change\.sh$/;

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
  /** What the bootstrap script restarts. */
  public readonly services = new Set<string>();
  public readonly unknown: Unknown[] = [];
  public runsBootstrap = false;
  public installsPackages = false;
  public rewritesKubeletConfig = false;
  public restartsKubelet = false;
  /** etcd's `--initial-*` flags differ, and nothing else in its manifest. */
  public hasInertEtcdFlags = false;

  constructor(
    public readonly before: Machine,
    public readonly after: Machine,
  ) {}

  public doNotUnderstand(subject: string, reason: string): void {
    this.unknown.push({ subject, hosts: [this.after.name], reason });
  }
}

export function hostChangesOf(
  transition: Transition,
  { before, after }: RetainedHost,
): HostChanges {
  const needs = new HostChanges(before, after);
  const isControlPlane = after.role === 'control-plane';
  const programs = isControlPlane ? kubeadmPods(transition) : [];
  for (const path of unique([...after.files.keys(), ...before.files.keys()])) {
    const [old, wanted] = [before.files.get(path), after.files.get(path)];
    if (!isSameFile(transition, old, wanted) && classifyFileChange(needs, path, old, wanted)) {
      findConsumers(needs, path, programs, transition);
    }
  }
  const script = BootstrapScript.of(after);
  needs.runsBootstrap ||= script.goesBeyond(BootstrapScript.of(before));

  for (const { name } of programs) {
    if (transition.changes(POD_FIELDS[name as Pod])) {
      needs.pods.add(name as Pod);
    }
  }
  for (const [name, field] of isControlPlane ? Object.entries(CERTIFICATE_FIELDS) : []) {
    if (transition.changes(field)) {
      needs.certificates.push(name as Certificate);
    }
  }
  compareNodes(needs);
  return needs;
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

function kubeadmPods({ after }: Transition): Program[] {
  return PODS.flatMap((name) =>
    after.model.programsNamed(name).filter(({ startedBy }) => startedBy === 'kubeadm'),
  );
}

function isSameFile({ before, after }: Transition, old?: HostFile, wanted?: HostFile): boolean {
  if (!old || old.source.text !== wanted?.source.text) {
    return false;
  }
  // A certificate's placeholder stays the same when its names change.
  const id = /^certificate\.(.+)\.\w+$/.exec(placeholderName(old.source.text) ?? '')?.[1] ?? '';
  const requests = [before, after].map(({ record }) => JSON.stringify(record.certificates[id]));
  return old.mode === wanted.mode && old.owner === wanted.owner && requests[0] === requests[1];
}

/** Decides how a changed file reaches the host. True if something may still have to read it. */
function classifyFileChange(
  needs: HostChanges,
  path: string,
  old?: HostFile,
  wanted?: HostFile,
): boolean {
  const isStaticPod = posix.dirname(path) === DEFAULT_PATH.staticPods;
  if (!wanted) {
    if (AUTHORITIES.test(path)) {
      return false;
    }
    const isFirstBoot = path.startsWith(FIRST_BOOT_FOLDER);
    if (!isFirstBoot || !needs.after.node?.isInit) {
      needs.remove.push(isFirstBoot ? FIRST_BOOT_FOLDER.slice(0, -1) : path);
    }
    return !isFirstBoot && !isStaticPod;
  }
  if (path.startsWith(FIRST_BOOT_FOLDER)) {
    // Argo CD applies the manifests now. A newer copy would only make the script race it.
    return false;
  }
  if (old && FIREWALL_FILES.includes(path)) {
    needs.firewall.push(path);
    return false;
  }
  if (!isStaticPod) {
    needs.copy.push(path);
    return true;
  }
  const [was, is] = [old, wanted].map((file) => documentsOf(file?.source)[0]?.raw);
  const fields = fieldChanges(was, is).map(({ field }) => field);
  if (path !== ETCD_MANIFEST || !needs.after.etcd) {
    needs.staticPods.push(...(fields.length > 0 || !is ? [path] : []));
  } else if (
    fields.some((field) => !/\.command\[--initial-cluster(-state|-token)?\]$/.test(field))
  ) {
    needs.pods.add('etcd');
  } else {
    needs.hasInertEtcdFlags = fields.length > 0;
  }
  return false;
}

function findConsumers(
  needs: HostChanges,
  path: string,
  programs: Program[],
  { upgrade }: Transition,
): void {
  const { before, after } = needs;
  const isRemoved = !after.files.has(path);
  if ([...KUBEADM_FILES, HOST_PATH.bootstrapScript, HOST_PATH.etcdCare].includes(path)) {
    return;
  }
  if (path === HOST_PATH.installPackages) {
    const others = ({ files }: Machine): string | undefined =>
      /^ +install_packages .*$/m.exec(files.get(path)?.source.text ?? '')?.[0];
    needs.installsPackages =
      !isRemoved && before.files.has(path) && others(before) !== others(after);
    return;
  }
  if (posix.dirname(path) === HOST_PATH.patches) {
    const pod = programs.find(({ name }) => posix.basename(path).startsWith(name));
    if (pod) {
      needs.pods.add(pod.name as Pod);
    } else if (!posix.basename(path).startsWith('kubeletconfiguration')) {
      needs.doNotUnderstand(path, 'The patch is copied. kubeadm applies it at the next upgrade.');
    } else if (!after.kubelet?.config || !before.kubelet?.config) {
      needs.rewritesKubeletConfig = true;
    }
    return;
  }

  const pods = podsReading(after, path, programs);
  pods.forEach((pod) => needs.pods.add(pod));
  const script = BootstrapScript.of(isRemoved ? before : after);
  const watched = [...after.files]
    .filter(([file, { source }]) => WATCHER.test(file) && mentions(source.text, path))
    .map(([file]) => file.replace(WATCHER, '$1'));
  const byScript = script.reads(path) || watched.length > 0;
  if (byScript && !isRemoved) {
    needs.runsBootstrap = true;
    [...script.unitsReading(path), ...watched].forEach((unit) => needs.services.add(unit));
  }
  const byKubelet = KUBELET_SERVICE.test(path) || isNamedByKubelet(after, path);
  needs.restartsKubelet ||= byKubelet || path === HOST_PATH.standaloneKubeletConfig;

  const isOurs = (after.files.get(path) ?? before.files.get(path))?.source.text.startsWith(
    '# Generated by cdk8s-kubeadm.\n',
  );
  const isKnown =
    pods.length > 0 ||
    byScript ||
    byKubelet ||
    READ_AT_EACH_USE.test(path) ||
    (isOurs && path.startsWith(UNITS));
  if (!isKnown && !isRemoved) {
    const also = upgrade ? '' : ', and nothing restarts for it';
    needs.doNotUnderstand(
      path,
      `The plan does not know what reads this file. It is copied${also}.`,
    );
  }
}

/** A pod reads what its flags name, and whatever lies in a volume that the user gave it. */
function podsReading({ etcd }: Machine, path: string, programs: Program[]): Pod[] {
  const member = etcd ? [{ name: 'etcd', flags: etcd.flags, mounts: etcd.mounts }] : [];
  const isEtcdClient = /^\/etc\/kubernetes\/pki\/(apiserver-etcd-client\.|etcd\/ca\.crt$)/.test(
    path,
  );
  return [...programs, ...member]
    .filter(
      (program) =>
        (isEtcdClient && program.name === 'kube-apiserver') ||
        program.flags.all.some(({ value }) => value && hostPathOf(program, value) === path) ||
        program.mounts?.some(({ at, hostPath }) => at && `${path}/`.startsWith(`${hostPath}/`)),
    )
    .map(({ name }) => name as Pod);
}

function isNamedByKubelet({ kubelet, files }: Machine, path: string): boolean {
  const standalone = files.get(HOST_PATH.standaloneKubeletConfig)?.source;
  const config = kubelet?.config ?? (standalone && readFile(standalone).documents[0]);
  const named = [
    ...(kubelet?.flags.all.map(({ value }) => value) ?? []),
    ...(config?.leaves.map(({ string }) => string) ?? []),
  ];
  return named.some(
    (value) => value?.startsWith('/') && [path, posix.dirname(path)].includes(value),
  );
}

/** Whether a kubelet flag's value comes from the secrets file, and so fits no command line. */
export function holdsSecret({ node }: Machine, name: string): boolean {
  const flag = node?.kubeletFlags.get(name);
  return flag !== undefined && flag.value === undefined;
}

function compareNodes(needs: HostChanges): void {
  const { before, after } = needs;
  const [old, wanted] = [before, after].map(({ kubelet }) => kubelet?.config?.raw);
  needs.rewritesKubeletConfig ||= old !== wanted && fieldChanges(old, wanted).length > 0;
  needs.restartsKubelet ||= needs.rewritesKubeletConfig;
  for (const { name, at } of after.node?.kubeletFlags.all ?? []) {
    const earlier = before.node?.kubeletFlags.get(name)?.at.raw;
    if (holdsSecret(after, name) && fieldChanges(earlier, at.raw).length > 0) {
      const reason =
        'Its value is a secret. Put it into /var/lib/kubelet/kubeadm-flags.env yourself.';
      needs.doNotUnderstand(`The kubelet's --${name}`, reason);
    }
  }
  const [was, is] = [before, after].map(({ node }) => node?.registration.get('criSocket').text);
  if (was !== is) {
    const reason = 'A node keeps the runtime that it joined with. Plan with --replace to move it.';
    needs.doNotUnderstand('nodeRegistration.criSocket', reason);
  }
}
