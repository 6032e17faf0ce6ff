import { ClusterModel } from '../../../model/cluster';
import { apiEndpointOf } from '../../../model/endpoint';
import { Host } from '../../../model/host';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { SingleAction } from '../actions/action';
import { machineOf } from '../actions/ssh';
import { PlanStep, REVERSE_PLAN } from '../cluster-plan';
import { Transition } from '../transition';

const CONTROLLERS = [DEFAULT_PATH.controllerManagerKubeconfig, DEFAULT_PATH.schedulerKubeconfig];

export function kubeconfigsToMove({ before }: Transition, { role, node }: Host): string[] {
  if (role !== 'control-plane') {
    return [DEFAULT_PATH.kubeletKubeconfig];
  }
  // kubeadm points the controllers at their own API server, where they should stay.
  const wasOwnAddress = apiEndpointOf(before)?.host === node?.advertised?.ip.text;
  return [
    DEFAULT_PATH.kubeletKubeconfig,
    DEFAULT_PATH.adminKubeconfig,
    DEFAULT_PATH.superAdminKubeconfig,
    ...(wasOwnAddress ? [] : CONTROLLERS),
  ];
}

export function moveEndpoint(transition: Transition, host: Host): SingleAction[] {
  const move = transition.endpointMove;
  const paths = kubeconfigsToMove(transition, host);
  return move ? [{ type: 'move-kubeconfigs', on: machineOf(host), ...move, paths }] : [];
}

export function publishEndpoint(transition: Transition): PlanStep[] {
  const { primaryControlPlane: host, endpointMove } = transition;
  if (!host || !endpointMove) {
    return [];
  }
  const { to } = endpointMove;
  const hasProxy = hasKubeadmProxy(transition.after);
  return [
    {
      host: host.name,
      title: 'Publish the new endpoint',
      actions: [{ type: 'publish-endpoint', on: machineOf(host), to, hasKubeadmProxy: hasProxy }],
      restarts: hasProxy ? ['kube-proxy'] : [],
      rollback: REVERSE_PLAN,
    },
  ];
}

export function hasKubeadmProxy(cluster: ClusterModel): boolean {
  return cluster.programsNamed('kube-proxy').some(({ startedBy }) => startedBy === 'kubeadm');
}
