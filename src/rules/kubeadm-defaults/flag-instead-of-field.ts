import { PORT } from '../../upstream/defaults';
import { ClusterModel } from '../../model/cluster';
import { commaList, Flag } from '../../model/flags';
import { ProgramName } from '../../model/program';
import { isLoopback, isWildcard, parseHttpUrl } from '../../model/urls';
import { Rule } from '../rule';

/** A flag that is given without its field, that field, and what goes wrong without it. */
type StandIn = [flag: Flag | undefined | false, field: string, consequence: string];

function ofControlPlane(cluster: ClusterModel): StandIn[] {
  const flag = (program: ProgramName, name: string): Flag | undefined =>
    cluster
      .programsNamed(program)
      .find(({ startedBy }) => startedBy === 'kubeadm')
      ?.flags.get(name);
  const { controlPlanes, hasStackedEtcd } = cluster;
  const address = flag('kube-apiserver', 'advertise-address');
  const port = flag('kube-apiserver', 'secure-port');
  const servers = flag('kube-apiserver', 'etcd-servers');
  const own = controlPlanes.flatMap(({ addresses }) => addresses.map(({ ip }) => ip.text));
  const isElsewhere = (url: string): boolean => {
    const host = parseHttpUrl(url)?.host;
    return host !== undefined && !isLoopback(host) && !own.includes(host);
  };
  // The copy in the ConfigMap kubeadm-config has no InitConfiguration beside it.
  const isStored = cluster.clusterConfig?.container !== undefined;
  return [
    [
      !isStored &&
        !isWildcard(address?.value ?? '') &&
        !controlPlanes.some(({ apiEndpoint }) => apiEndpoint.get('advertiseAddress').raw) &&
        address,
      'localAPIEndpoint.advertiseAddress',
      "etcd, the probes and the certificates get the default route's address",
    ],
    [
      !isStored && controlPlanes.length === 0 && port?.value !== `${PORT.apiServer}` && port,
      'localAPIEndpoint.bindPort',
      'the probes and the kubeconfigs get port 6443',
    ],
    [
      hasStackedEtcd && own.length > 0 && commaList(servers?.value).every(isElsewhere) && servers,
      'etcd.external',
      'kubeadm still runs an etcd of its own, and mounts no certificates for the other',
    ],
    [
      !cluster.config('networking', 'podSubnet').raw &&
        flag('kube-controller-manager', 'cluster-cidr'),
      'networking.podSubnet',
      "kubeadm's kube-proxy, and a CNI that reads kubeadm's configuration, get no pod range",
    ],
  ];
}

function ofNodes(cluster: ClusterModel): StandIn[] {
  return cluster.nodes.flatMap(({ kubeletFlags, registration }): StandIn[] => [
    [
      !registration.get('name').raw && kubeletFlags.get('hostname-override'),
      'nodeRegistration.name',
      "the kubelet's certificate gets the machine's host name, and the API server refuses any other",
    ],
    [
      !registration.get('criSocket').raw && kubeletFlags.get('container-runtime-endpoint'),
      'nodeRegistration.criSocket',
      'kubeadm checks, and pulls images into, whichever runtime it finds',
    ],
  ]);
}

export const FLAG_INSTEAD_OF_FIELD: Rule = {
  id: 'flag-instead-of-field',
  severity: 'warning',
  breaks:
    "A component's flag is set instead of the kubeadm field for the same value. Certificates, probes and the other components are derived from the field, so they keep its default.",
  fix: 'Set the field that the finding names, and remove the flag.',
  check(cluster, report) {
    for (const [flag, field, consequence] of [...ofControlPlane(cluster), ...ofNodes(cluster)]) {
      if (flag && flag.value) {
        const message = `--${flag.name} is given, but these files do not set ${field}. Without it ${consequence}.`;
        report(flag.at, message, { remedy: `Set ${field}, and remove the flag.` });
      }
    }
  },
};
