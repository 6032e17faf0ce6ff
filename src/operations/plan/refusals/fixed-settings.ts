// Settings that a running cluster's data, identities or addresses were built on.
import { posix } from 'node:path';
import { cleanPath } from '../../../core/paths';
import { calicoInstallationsOf } from '../../../model/addons';
import { ClusterModel } from '../../../model/cluster';
import { commaList, FlagSet } from '../../../model/flags';
import { Host } from '../../../model/host';
import { ProgramName } from '../../../model/program';
import { settingsOf } from '../../../model/settings';
import { DEFAULT_PATH, DNS_DOMAIN } from '../../../upstream/defaults';
import { parseSloppyCidr } from '../../../upstream/go';
import { namesOf, Refused } from '../cluster-plan';
import { kubeletFolderOf } from '../host-changes/kubelet';
import { Transition } from '../transition';

const NEW_CLUSTER = 'Keep the old value. For another, build a new cluster and move the workloads.';
const NEW_NODES = 'Set it for new nodes or a new pool, and remove the old ones.';

interface FixedSetting<Args extends unknown[]> {
  readonly id: string;
  readonly what: string;
  readonly read: (...args: Args) => string | undefined;
  readonly safeRoute: string;
}

const CLUSTER_SETTINGS: FixedSetting<[ClusterModel]>[] = [
  {
    id: 'cidr',
    what: 'The pod range',
    read: (cluster) => ranges(cluster, 'kube-controller-manager', 'cluster-cidr', 'podSubnet'),
    safeRoute: NEW_CLUSTER,
  },
  {
    id: 'cidr',
    what: 'The Service range',
    read: (cluster) =>
      ranges(cluster, 'kube-apiserver', 'service-cluster-ip-range', 'serviceSubnet'),
    safeRoute: 'Keep the old value. For more addresses, add a ServiceCIDR object (1.33 and later).',
  },
  {
    id: 'dns-domain',
    what: 'The DNS domain',
    read: (cluster) =>
      cluster.kubeletConfig?.get('clusterDomain').text ??
      cluster.config('networking', 'dnsDomain').text,
    safeRoute: `${NEW_CLUSTER} With a rewrite rule in dns.extraPlugins, CoreDNS serves a second domain.`,
  },
  {
    id: 'certificates-dir',
    what: 'The folder of the certificates',
    read: (cluster) => cluster.config('certificatesDir').text,
    safeRoute: 'Keep the old folder.',
  },
  {
    id: 'etcd-prefix',
    what: 'The prefix in etcd, under which the API servers find every object,',
    read: (cluster) =>
      posix.join('/', flagsOf(cluster, 'kube-apiserver')?.value('etcd-prefix') ?? 'registry', '.'),
    safeRoute: NEW_CLUSTER,
  },
];

const HOST_SETTINGS: FixedSetting<[ClusterModel, Host]>[] = [
  {
    id: 'cgroup-driver',
    what: 'The cgroup driver',
    read: (cluster, { node, kubelet }) =>
      (node && kubelet && settingsOf(cluster, kubelet).text('cgroupDriver')) ?? 'systemd',
    safeRoute: 'Set it in kubelet.config of new nodes or a new pool, and remove the old ones.',
  },
  {
    id: 'kubelet-folder',
    what: "The kubelet's folder, which holds the pods' volumes,",
    read: (_, host) => kubeletFolderOf(host),
    safeRoute: NEW_NODES,
  },
  {
    id: 'kubelet-folder',
    what: "The folder of the kubelet's certificates",
    read: (_, { kubelet }) =>
      cleanPath(kubelet?.flags.value('cert-dir') ?? DEFAULT_PATH.kubeletCertificates),
    safeRoute: NEW_NODES,
  },
  {
    id: 'operating-system',
    what: 'hosts.os',
    // Only the names of the packages say which it is.
    read: (_, { record: { packages } }) =>
      packages && (packages.includes('procps-ng') ? 'rhel' : 'debian'),
    safeRoute: NEW_NODES,
  },
  ...Object.entries({
    root: '/var/lib/containerd',
    state: '/run/containerd',
    snapshotter: 'overlayfs',
  }).map(([key, usual]) => ({
    id: 'containerd-storage',
    what: `The ${key} of containerd`,
    read: (_: ClusterModel, { files }: Host) => {
      const config = files.get(DEFAULT_PATH.containerdConfig)?.text;
      return (
        config && (new RegExp(`^\\s*${key}\\s*=\\s*["'](.+?)["']`, 'm').exec(config)?.[1] ?? usual)
      );
    },
    safeRoute: NEW_NODES,
  })),
];

export function* fixedClusterSettings({ before, after }: Transition): Iterable<Refused> {
  if (!before.clusterConfig || !after.clusterConfig) {
    return;
  }
  for (const { id, what, read, safeRoute } of CLUSTER_SETTINGS) {
    const [old, wanted] = [before, after].map((cluster) => read(cluster) || 'none');
    if (old !== wanted) {
      yield { id, reason: `${what} would change from ${old} to ${wanted}.`, safeRoute };
    }
  }
}

/** A setting that one of the trees leaves to the user is not judged. */
export function* fixedHostSettings({ before, after, retained }: Transition): Iterable<Refused> {
  for (const { id, what, read, safeRoute } of HOST_SETTINGS) {
    const hosts = retained.filter((host) => {
      const [old, wanted] = [read(before, host.before), read(after, host.after)];
      return old && wanted && old !== wanted;
    });
    if (hosts.length > 0) {
      const names = namesOf(hosts.map((host) => host.after));
      yield { id, reason: `${what} would change under running pods on ${names}.`, safeRoute };
    }
  }
}

/** The first issuer signs. A token works for as long as its issuer is among them. */
export function* tokenIssuer({ before, after }: Transition): Iterable<Refused> {
  const [[signer], accepted] = [before, after].map((cluster) => {
    const given = (flagsOf(cluster, 'kube-apiserver')?.all ?? [])
      .filter(({ name }) => name === 'service-account-issuer')
      .map(({ value }) => value);
    // A change of the domain has a refusal of its own.
    const domain = before.config('networking', 'dnsDomain').text ?? DNS_DOMAIN;
    return given.length > 0 ? given : [`https://kubernetes.default.svc.${domain}`];
  });
  if (before.clusterConfig && after.clusterConfig && !accepted.includes(signer)) {
    yield {
      id: 'service-account-issuer',
      reason: `The tokens of all running pods are from the issuer ${signer}, which the API servers would reject.`,
      safeRoute: `Give service-account-issuer twice in clusterConfig.apiServer.extraArgs: the new issuer, and then ${signer}. Remove the second only once every pod has been recreated, and every other token has been replaced.`,
    };
  }
}

export function* podNetwork({ before, after }: Transition): Iterable<Refused> {
  const [old, wanted] = [before, after].map(({ record }) => record?.cni?.name);
  if (old && wanted && old !== wanted) {
    yield {
      id: 'pod-network',
      reason: `The pod network would change from ${old} to ${wanted}, and pods on the two cannot reach each other.`,
      safeRoute: `Keep ${old}. For another, build a new cluster and move the workloads.`,
    };
  }
  const [oldIpam, ipam] = [before, after].map((model) =>
    calicoInstallationsOf(model)
      .map((installation) => installation.get('cni', 'ipam', 'type').string ?? 'Calico')
      .at(0),
  );
  if (oldIpam && ipam && oldIpam !== ipam) {
    yield {
      id: 'pod-network',
      reason: `Calico's IPAM would change from ${oldIpam} to ${ipam}, which would hand out addresses that pods have.`,
      safeRoute: `Keep it: in Calico's values, set installation.cni to { type: "Calico", ipam: { type: "${oldIpam}" } }${oldIpam === 'Calico' ? ' and installation.calicoNetwork.bgp to "Enabled"' : ''}. For the other, build a new cluster and move the workloads.`,
    };
  }
}

function flagsOf(cluster: ClusterModel, program: ProgramName): FlagSet | undefined {
  return cluster.programsNamed(program)[0]?.flags;
}

function ranges(cluster: ClusterModel, program: ProgramName, flag: string, field: string): string {
  return commaList(
    flagsOf(cluster, program)?.value(flag) ?? cluster.config('networking', field).text,
  )
    .map((range) => parseSloppyCidr(range)?.text ?? range)
    .join(',');
}
