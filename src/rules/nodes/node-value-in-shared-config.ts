import { parseIp } from '../../core/address';
import { ClusterModel } from '../../model/cluster';
import { commaList } from '../../model/flags';
import { ProgramName } from '../../model/program';
import { Value } from '../../model/read/value';
import { isLoopback, isWildcard, parseHttpUrl } from '../../model/urls';
import { Report, Rule } from '../rule';

/** Flags whose value can be right for one machine only. */
const OWN_ADDRESS_FLAGS: [ProgramName, string[]][] = [
  ['kube-apiserver', ['advertise-address', 'bind-address']],
  ['kube-controller-manager', ['bind-address']],
  ['kube-scheduler', ['bind-address']],
  [
    'etcd',
    [
      'listen-client-urls',
      'listen-peer-urls',
      'listen-metrics-urls',
      'advertise-client-urls',
      'initial-advertise-peer-urls',
    ],
  ],
];

const OWN_ADDRESS_FIELDS: [string, string[]][] = [
  ['KubeletConfiguration', ['address', 'healthzBindAddress']],
  ['KubeProxyConfiguration', ['bindAddress', 'metricsBindAddress', 'healthzBindAddress']],
];

function isMachineSpecific(host: string | undefined): host is string {
  return host !== undefined && !isLoopback(host) && !isWildcard(host);
}

function checkSharedFlags(cluster: ClusterModel, report: Report): void {
  for (const [name, flagNames] of OWN_ADDRESS_FLAGS) {
    for (const { flags, startedBy } of cluster.programsNamed(name)) {
      for (const flag of startedBy === 'kubeadm' ? flags.all : []) {
        const items = flagNames.includes(flag.name) ? commaList(flag.value) : [];
        const host = items
          .map((item) => parseHttpUrl(item)?.host ?? parseIp(item)?.text)
          .find(isMachineSpecific);
        const isMemberName = name === 'etcd' && ['name', 'initial-cluster'].includes(flag.name);
        // Every API server may advertise a load balancer, though none can bind its address.
        const isShared =
          flag.name === 'advertise-address' &&
          !cluster.controlPlanes.some((node) => node.advertised?.ip.text === host);
        if ((host && !isShared) || isMemberName) {
          report(
            flag.at,
            `${flag.name} of ${name} has ${host ?? flag.value}, which fits one machine, but all control planes share these arguments.`,
          );
        }
      }
    }
  }
}

function checkSharedFields(cluster: ClusterModel, report: Report): void {
  for (const [kind, fields] of OWN_ADDRESS_FIELDS) {
    const shared = cluster
      .configsOf(kind)
      .filter((config) =>
        kind === 'KubeletConfiguration'
          ? config === cluster.kubeletConfig
          : cluster
              .programsNamed('kube-proxy')
              .some((proxy) => proxy.config === config && proxy.startedBy !== 'host'),
      );
    for (const config of shared) {
      const addresses = fields
        .map((field) => config.get(field))
        .filter(({ string = '' }) =>
          isMachineSpecific(parseIp(string)?.text ?? parseHttpUrl(`http://${string}`)?.host),
        );
      const names = ['providerID', 'hostnameOverride'].map((field) => config.get(field));
      // kubeadm's DaemonSet overrides the name with a flag.
      const isOverridden = (at: Value): boolean =>
        at.key === 'hostnameOverride' &&
        cluster
          .programsNamed('kube-proxy')
          .every(
            ({ startedBy, flags }) => startedBy === 'kubeadm' || flags.has('hostname-override'),
          );
      for (const at of [
        ...addresses,
        ...names.filter((name) => name.string && !isOverridden(name)),
      ]) {
        report(
          at,
          `${at.field} is ${at.string}, which fits one machine, but all nodes share this ${kind}.`,
        );
      }
    }
  }
}

export const NODE_VALUE_IN_SHARED_CONFIG: Rule = {
  id: 'node-value-in-shared-config',
  severity: 'error',
  breaks:
    "One machine's address or name is in a configuration that several machines share. The others cannot bind that address, or they use the first one's identity.",
  fix: "Remove it, so that kubeadm fills in each machine's own value. Or use 0.0.0.0, or a patch for each node.",
  check(cluster, report) {
    if (cluster.controlPlanes.length > 1) {
      checkSharedFlags(cluster, report);
    }
    if (cluster.nodes.length > 1) {
      checkSharedFields(cluster, report);
    }
  },
};
