import { unique } from '../../core/collections';
import { listed } from '../../core/wording';
import { ClusterModel } from '../../model/cluster';
import { apiEndpointOf } from '../../model/endpoint';
import { Host } from '../../model/host';
import { HOST_PATH } from '../../model/host-paths';
import {
  ADD_ON_FOLDER,
  APPLICATION_FILE,
  FOLDER,
  isInFolder,
  README_FILE,
} from '../../model/layout';
import { ownTokenOf, sharedTokenNote, usesSharedToken } from '../../model/pool-tokens';
import { etcdReleaseBetween } from '../../upstream/etcd';
import { parseDuration } from '../../upstream/go';
import { namesOf } from './cluster-plan';
import { dnsNotes } from './dns';
import { HostChanges } from './host-changes';
import { kmsNotes } from './kms';
import { etcdVersion } from './refusals/etcd';
import { changedReleases, isLeftToArgoCd, releasesOf } from './steps/add-ons';
import { poolTokenChange, tokenTtlOf, Transition } from './transition';

const TOPICS = [
  availability,
  leftBehind,
  etcd,
  upgrade,
  controlPlanes,
  poolTemplates,
  hosts,
  cloudProvider,
  network,
  addOns,
  dnsNotes,
  kmsNotes,
];

/** What the operator should know, or must do in a system that the plan has no commands for. */
export function notesOf(transition: Transition, hostChanges: readonly HostChanges[]): string[] {
  return TOPICS.flatMap((topic) => [...topic(transition, hostChanges)]);
}

function* leftBehind(
  transition: Transition,
  hostChanges: readonly HostChanges[],
): Iterable<string> {
  const keeping = hostChanges.filter(({ handedOver }) => handedOver.length > 0);
  if (keeping.length > 0) {
    const paths = unique(keeping.flatMap(({ handedOver }) => handedOver));
    yield `The description no longer provides ${listed(paths)}. What is still needed stays on ${namesOf(keeping.map(({ after }) => after))}, and is yours to keep up from now on.`;
  }
  const members = transition
    .leavingAs(transition.memberRole)
    .filter(({ files }) => files.has(HOST_PATH.etcdCare));
  if (members.length > 0) {
    yield `Snapshots on ${namesOf(members)} stay there, and hold every Secret. Move those that you need, and erase the disk.`;
  }
}

function* availability(
  transition: Transition,
  hostChanges: readonly HostChanges[],
): Iterable<string> {
  const { after, upgrade: version } = transition;
  const restarts = (pod: 'etcd' | 'kube-apiserver'): boolean =>
    hostChanges.some(({ pods }) => pods.has(pod));
  if (
    after.hostsWithRole('control-plane').length === 1 &&
    (version || restarts('kube-apiserver'))
  ) {
    const pods = version
      ? 'Its own pods are evicted by the drain, and lose their emptyDir volumes.'
      : 'Pods keep running.';
    yield `With one control plane, the API is away while its server restarts. ${pods}`;
  }
  const size = after.members.length;
  if (size > 0 && size < 3 && (restarts('etcd') || (version && after.etcdTopology === 'stacked'))) {
    yield 'With fewer than three members, etcd takes no writes while one of them restarts.';
  }
}

function* etcd(transition: Transition, hostChanges: readonly HostChanges[]): Iterable<string> {
  const { before, after } = transition;
  const inert = hostChanges.filter((each) => each.hasInertEtcdFlags && !each.pods.has('etcd'));
  if (inert.length > 0) {
    yield `A running member ignores etcd's --initial-* flags, so the manifest of ${namesOf(inert.map((each) => each.after))} is not copied and nothing restarts for it.`;
  }
  const bootstrapping = transition
    .joiningAs('etcd')
    .filter((member) => member.etcd?.flags.value('initial-cluster-state') !== 'existing');
  if (bootstrapping.length > 0 && before.members.length > 0) {
    yield `The files of ${namesOf(bootstrapping)} say that etcd is new. The step corrects that on the host, so do not use the user data. Set initialized: true to have them right.`;
  }
  const [from, to] = [before, after].map(etcdVersion);
  const between = from && to && etcdReleaseBetween(from, to);
  // With external members this is a refusal. For stacked etcd it is the step that kubeadm itself makes.
  if (between) {
    yield `kubeadm takes etcd from ${from.text} to ${to.text}, a step that etcd supports only from ${between} on. To go through that release, first carry out a change that only sets etcd.version to "${between}". Then remove etcd.version as part of this change, or it holds etcd back.`;
  }
  const isManaged = after.members.some(({ files }) => files.has(HOST_PATH.etcdCare));
  if (after.clusterConfig && !isManaged && (transition.upgrade || transition.changes(/^etcd\./))) {
    yield 'The plan has no tools for your etcd. Take a snapshot of it first, and check that any new endpoint serves the same data.';
  }
}

function* upgrade({ upgrade: version, after, retained, settings }: Transition): Iterable<string> {
  if (!version) {
    return;
  }
  const { text } = version.to;
  const byHand = retained
    .map((host) => host.after)
    .filter(({ role, files }) => role && !files.has(HOST_PATH.installPackages));
  if (byHand.length > 0) {
    yield `You install the packages of ${namesOf(byHand)} yourself. Before a host's step, put kubeadm, kubelet and kubectl ${text} in place there without restarting the kubelet. The step checks the version.`;
  }
  if (after.hostsWithRole('control-plane').length === 0) {
    yield `These files describe no control plane. Upgrade the API servers to ${text} before you merge.`;
  }
  const proxies = after.programsNamed('kube-proxy');
  if (proxies.some(({ startedBy }) => startedBy === 'host')) {
    yield `After the last step, put kube-proxy ${text} in place on each node. The watcher there restarts it.`;
  }
  if (
    !settings.applyFirst &&
    version.to.minor > version.from.minor &&
    after.workloads.some((w) => !w.isStatic)
  ) {
    yield 'After the last step, remove any kubeProxy.version and cloudControllerManager.version that held them back.';
  }
}

function* controlPlanes(transition: Transition): Iterable<string> {
  const { before, after } = transition;
  if (before.init && !after.init) {
    yield "The first control plane's files no longer create a cluster, so they no longer include the CAs. The CAs are not deleted from any host.";
  }
  const [hadVip, hasVip] = [before, after].map(({ workloads }) =>
    workloads.some(({ document }) => document.name === 'kube-vip'),
  );
  if (hadVip && !hasVip) {
    yield `kube-vip goes, and every node still reaches the API at ${apiEndpointOf(after)?.host}. Have something else serve that address before you run the steps.`;
  }
  const moving = [
    ...transition.joiningAs('control-plane'),
    ...transition.leavingAs('control-plane'),
  ];
  if (moving.length > 0 && !hasVip) {
    yield `Update the targets of the API's load balancer for ${namesOf(moving)}.`;
  }
}

function* poolTemplates(transition: Transition): Iterable<string> {
  const { before, after } = transition;
  const userData = (cluster: ClusterModel, { name }: Host): string =>
    JSON.stringify(
      [...(cluster.hosts.get(name)?.files.values() ?? [])].map(({ path, text }) => [path, text]),
    );
  const pools = after
    .hostsWithRole('pool')
    .filter(
      (pool) =>
        (usesSharedToken(pool) && tokenTtlOf(before) !== tokenTtlOf(after)) ||
        userData(before, pool) !== userData(after, pool),
    );
  if (pools.length > 0) {
    yield `Give the machine template of ${namesOf(pools)} the newly rendered ${pools.length > 1 ? 'file in cloud-init' : `cloud-init/${pools[0].name}.yaml`} as its user data.`;
  }
  const sharing = pools.filter(usesSharedToken);
  if (
    sharing.length > 0 &&
    after.clusterConfig &&
    parseDuration(tokenTtlOf(after) ?? '24h') !== 0
  ) {
    yield sharedTokenNote(namesOf(sharing));
  }
  const { unrevoked } = poolTokenChange(transition);
  const cutOff = pools.filter(({ name }) => {
    const old = before.hosts.get(name);
    return old && unrevoked.includes(ownTokenOf(old) ?? '');
  });
  if (cutOff.length > 0) {
    yield `The token in the present template of ${namesOf(cutOff)} is revoked, so no machine joins until the template is updated. To avoid that gap, keep its name last in joinTokens for now.`;
  }
}

function* hosts(transition: Transition, hostChanges: readonly HostChanges[]): Iterable<string> {
  const nodes = transition.joining.filter(({ node }) => node);
  if (nodes.length > 0 && !transition.after.clusterConfig) {
    yield `The cluster that ${namesOf(nodes)} will join must know the bootstrap token of the secrets file.`;
  }
  const unmanaged = transition.leavingAs(undefined);
  if (unmanaged.length > 0) {
    yield `The files of ${namesOf(unmanaged)} are no longer described. They stay on those hosts.`;
  }
  const kernel = hostChanges.filter(dropsKernelSetting);
  if (kernel.length > 0) {
    yield `A sysctl or module that was taken out stays in force on ${namesOf(kernel.map((each) => each.after))} until a reboot.`;
  }
}

function dropsKernelSetting({ before, after, handedOver }: HostChanges): boolean {
  const keysOf = ({ files }: Host, path: string): string[] =>
    files.get(path)?.text.match(/^[^\s#=]+/gm) ?? [];
  return [...before.files.keys()]
    .filter((path) => /^\/etc\/(sysctl|modules-load)\.d\//.test(path) && !handedOver.includes(path))
    .some((path) => {
      const kept = keysOf(after, path);
      return keysOf(before, path).some((key) => !kept.includes(key));
    });
}

function* cloudProvider({ before, after, oldFolder, newFolder }: Transition): Iterable<string> {
  const readme = newFolder.show(README_FILE);
  const [oldCloud, cloud] = [before, after].map(({ record }) => record?.cloud?.name);
  if (oldCloud !== cloud) {
    yield `The cloud changes from ${oldCloud ?? 'none'} to ${cloud ?? 'none'}. The steps change the kubelets' --cloud-provider flag; KubeletCloudDropIn does so for nodes that these files do not describe. A controller initializes only nodes that have its taint, and needs its Secret first: see docs/guides/clouds.md and ${readme}.`;
  }
  const [oldSecrets, secrets] = [oldFolder, newFolder].map(({ files }) =>
    [...files].flatMap(([path, { text }]) =>
      path.includes(HOST_PATH.bootstrapSecrets) ? text : [],
    ),
  );
  if (secrets.some((text) => !oldSecrets.includes(text))) {
    yield `A Secret that only the first boot creates has changed. Set initialized: true, and ${readme} gives the command that creates it.`;
  }
}

function* network({ before, after }: Transition): Iterable<string> {
  const [oldCni, cni] = [before, after].map(({ record }) => record?.cni?.name);
  if (oldCni !== undefined && cni === undefined) {
    yield `The pod network ${oldCni} is no longer described. To move to another, each node needs its old file in /etc/cni/net.d removed, and a reboot. Pods on the two networks cannot reach each other meanwhile.`;
  }
  const [oldBackend, backend] = [before, after].map(flannelBackend);
  if (oldBackend && backend && oldBackend !== backend) {
    yield `Flannel's backend changes from ${oldBackend} to ${backend}. Pods on different nodes cannot reach each other until all of Flannel's pods have rolled, and each node keeps the old device and routes until a reboot.`;
  }
  const [oldProxy, proxy] = [before, after].map((model) => model.programsNamed('kube-proxy')[0]);
  const [oldMode, mode] = [oldProxy, proxy].map((program) => program?.config?.get('mode').text);
  if (oldProxy && (!proxy || (!proxy.container && oldMode !== mode))) {
    yield `kube-proxy may leave rules of the ${oldMode} mode behind. A reboot of each node clears them.`;
  }
}

function* addOns(transition: Transition): Iterable<string> {
  const { oldFolder, newFolder } = transition;
  const synced = changedReleases(transition).filter((each) => isLeftToArgoCd(transition, each));
  if (synced.length > 0) {
    yield `Argo CD installs or upgrades ${listed(synced.map(({ name }) => name))} once it has the new Application. The pods that the chart rolls restart then.`;
  }
  for (const { name, namespace, unattended } of releasesOf(oldFolder)) {
    const isKept = releasesOf(newFolder).some(
      (it) => it.name === name && it.namespace === namespace,
    );
    if (unattended && !isKept) {
      yield `The release ${name} in ${namespace} is no longer described. Its objects stay until you delete them.`;
    }
  }
  const syncsAddOns = newFolder.files.get(APPLICATION_FILE)?.text.includes(ADD_ON_FOLDER);
  const argoCd = unique([...oldFolder.files.keys(), ...newFolder.files.keys()]).filter(
    (path) =>
      isInFolder(path, FOLDER.argoCd) &&
      !(syncsAddOns && isInFolder(path, ADD_ON_FOLDER)) &&
      oldFolder.files.get(path)?.text !== newFolder.files.get(path)?.text,
  );
  if (argoCd.length > 0) {
    yield `Argo CD does not sync its own Application. Apply or delete ${listed(argoCd)} in the cluster where Argo CD runs.`;
  }
}

function flannelBackend({ objects }: ClusterModel): string | undefined {
  const config = objects.map((object) => object.get('data', 'net-conf.json').string).find(Boolean);
  return /"Type": *"([\w-]+)"/.exec(config ?? '')?.[1];
}
