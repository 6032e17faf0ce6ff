// Models the start of a cluster as a graph. Each component (the CNI, kube-proxy, the cloud's controller,
// DNS) provides services and depends on others' through its taints, its network and how it reaches
// the API. A cycle in that graph is a cluster that never starts.
import { isServiceAddress } from '../endpoint/api-clients';
import { NOT_READY, tolerates, UNINITIALIZED } from './taints';
import { lacksKubeProxy } from './kube-proxy';
import { parseIp } from '../../core/address';
import {
  cloudControllersOf,
  cnisOf,
  containersOf,
  helmValuesOf,
  proxyReplacementOf,
  proxyServerOf,
} from '../../model/addons';
import { ClusterModel, derived } from '../../model/cluster';
import { Taint } from '../../model/node';
import { Value } from '../../model/read/value';
import { parseHttpUrl } from '../../model/urls';
import { Container, Workload } from '../../model/workload';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';

/** What a component gives the others once it runs. */
export type Service = 'cloud' | 'network' | 'proxy' | 'dns';

export interface Dependency {
  readonly service: Service;
  /** The end of "A waits for B, because...". */
  readonly because: string;
  /** Absent for kubeadm's own CoreDNS. */
  readonly at?: Value;
  readonly remedy?: string;
}

/** One of the things that must start before a cluster is usable. */
export interface BootstrapComponent {
  readonly title: string;
  readonly provides: Service[];
  readonly needs: Dependency[];
  readonly workload?: Workload;
}

const usesExternalCloud = derived((cluster): boolean => {
  const kubelets = cluster.programsNamed('kubelet').filter(({ node }) => node);
  return kubelets.length > 0
    ? kubelets.some(({ flags }) => flags.value('cloud-provider') === 'external')
    : cloudControllersOf(cluster).length > 0;
});

/**
 * The host at which a container dials the API. It is empty for the in-cluster default, and
 * `undefined` when it is set in a file that is not in the input.
 */
function apiHostOf(cluster: ClusterModel, container: Container): { host?: string; at: Value } {
  const { flags, at } = container;
  const proxy = cluster.programsNamed('kube-proxy').find((each) => each.container === container);
  const server = proxy && proxyServerOf(cluster, proxy);
  const master = flags.get('master') ?? flags.get('kube-api-url');
  const variable = container.env('KUBERNETES_SERVICE_HOST');
  if (master || server) {
    return {
      host: parseHttpUrl(master?.value ?? server?.string)?.host,
      at: master?.at ?? server ?? at,
    };
  }
  const hasKubeconfig =
    flags.all.some(({ name }) => /^kubeconfig(-file)?$/.test(name)) ||
    (proxy &&
      flags.has('config') &&
      (!proxy.config || proxy.config.get('clientConnection', 'kubeconfig').string));
  if (hasKubeconfig || variable || at.get('envFrom').exists) {
    return { host: hasKubeconfig ? undefined : variable?.get('value').string, at: variable ?? at };
  }
  return { host: '', at: at.get('env') };
}

function taintNeeds(cluster: ClusterModel, tolerations: Value): Dependency[] {
  const need = (service: Service, taint: Taint): Dependency[] =>
    tolerates(tolerations, taint)
      ? []
      : [
          {
            service,
            because: `it does not tolerate ${taint.key}`,
            at: tolerations,
            remedy: `Add a toleration for ${taint.key} with the effect NoSchedule.`,
          },
        ];
  return [
    ...(usesExternalCloud(cluster) ? need('cloud', UNINITIALIZED) : []),
    ...need('network', NOT_READY),
  ];
}

function componentOf(
  cluster: ClusterModel,
  container: Container,
  provides: Service[],
): BootstrapComponent {
  const { workload } = container;
  const { pod, hostNetwork, isStatic } = workload;
  const needs =
    isStatic || pod.get('nodeName').exists ? [] : taintNeeds(cluster, pod.get('tolerations'));
  if (!hostNetwork) {
    const remedy = 'Set hostNetwork: true.';
    needs.push({
      service: 'network',
      because: 'it is not on the host network',
      at: pod.get('hostNetwork'),
      remedy,
    });
  }
  const { host, at } = apiHostOf(cluster, container);
  if (host === '' || (host && isServiceAddress(cluster, host))) {
    const remedy =
      'Point it at the control-plane endpoint, in its kubeconfig or with KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT.';
    needs.push({
      service: 'proxy',
      because: 'it reaches the API through the kubernetes Service',
      at,
      remedy,
    });
  }
  const policy = pod.get('dnsPolicy').string ?? 'ClusterFirst';
  const usesClusterDns =
    policy === 'ClusterFirstWithHostNet' || (policy === 'ClusterFirst' && !hostNetwork);
  // A cloud controller always has the provider's API to look up.
  if (usesClusterDns && (provides.includes('cloud') || (host && !parseIp(host)))) {
    const because = `it resolves names with dnsPolicy ${policy}`;
    needs.push({
      service: 'dns',
      because,
      at: pod.get('dnsPolicy'),
      remedy: 'Set dnsPolicy: Default.',
    });
  }
  return { title: workload.title, provides, needs, workload };
}

/** The charts tolerate what they must by default, so only what the values replace can be wrong. */
function chartComponents(cluster: ClusterModel): BootstrapComponent[] {
  const replacement = proxyReplacementOf(cluster);
  const replaced = (lists: Value[]): Dependency[] =>
    lists.filter(({ exists }) => exists).flatMap((list) => taintNeeds(cluster, list));
  const cilium = helmValuesOf(cluster, 'cilium').map((values): BootstrapComponent => {
    const needs = replaced([values.get('tolerations'), values.get('operator', 'tolerations')]);
    const at = values.get('k8sServiceHost');
    if (!at.raw || isServiceAddress(cluster, at.string ?? '')) {
      const remedy = 'Set k8sServiceHost and k8sServicePort to the control-plane endpoint.';
      needs.push({
        service: 'proxy',
        because: 'it has no k8sServiceHost outside the cluster',
        at,
        remedy,
      });
    }
    return {
      title: 'Cilium',
      provides: replacement && lacksKubeProxy(cluster) ? ['network', 'proxy'] : ['network'],
      needs,
    };
  });
  const calico = helmValuesOf(cluster, 'calico').map((values): BootstrapComponent => ({
    title: 'Calico',
    provides: ['network'],
    needs: replaced([values.get('tolerations')]),
  }));
  return [...cilium, ...calico];
}

export const bootstrapComponents = derived((cluster): BootstrapComponent[] => {
  const all = containersOf(cluster);
  const initializers = [
    ...cloudControllersOf(cluster).filter(
      ({ flags }) =>
        !flags.items('controllers').some(({ item }) => /^-cloud-node(-controller)?$/.test(item)),
    ),
    ...all.filter(({ program }) => program.endsWith('cloud-node-manager')),
  ];
  const dns = all.filter(
    ({ program, workload }) =>
      program === 'coredns' && workload.document.namespace === SYSTEM_NAMESPACE,
  );
  const throughService: Dependency = {
    service: 'proxy',
    because: 'it is reached through a Service',
  };
  const stockDns: BootstrapComponent = {
    title: 'CoreDNS',
    provides: ['dns'],
    needs: [
      ...(usesExternalCloud(cluster)
        ? [{ service: 'cloud' as const, because: `it does not tolerate ${UNINITIALIZED.key}` }]
        : []),
      { service: 'network', because: 'it is not on the host network' },
      throughService,
    ],
  };
  const providing = (containers: Container[], service: Service): BootstrapComponent[] =>
    containers.map((container) => componentOf(cluster, container, [service]));
  const ownDns = providing(dns, 'dns').map((component) => ({
    ...component,
    needs: [...component.needs, throughService],
  }));
  return [
    ...providing(initializers, 'cloud'),
    ...providing(
      cnisOf(cluster).flatMap(({ containers }) => containers.slice(0, 1)),
      'network',
    ),
    ...chartComponents(cluster),
    ...providing(
      all.filter(({ program }) => program === 'kube-proxy'),
      'proxy',
    ),
    ...(ownDns.length > 0 ? ownDns : [stockDns]),
  ];
});
