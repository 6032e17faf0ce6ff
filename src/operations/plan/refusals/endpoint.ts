import { hostPort } from '../../../core/address';
import { apiEndpointOf } from '../../../model/endpoint';
import { Refused, SEPARATE_CHANGES } from '../cluster-plan';
import { Transition } from '../transition';

/** Argo CD would send kube-proxy to the new endpoint at merge, before any certificate names it. */
export function* endpointMoves(transition: Transition): Iterable<Refused> {
  const { before, after, settings, upgrade, endpointMove } = transition;
  const [old, wanted] = [before, after].map(apiEndpointOf);
  if (!endpointMove || !old || !wanted || !before.clusterConfig || !after.clusterConfig) {
    return;
  }
  const reason = `The control-plane endpoint, which is in the kubeconfigs of every node, would change from ${hostPort(old.host, old.port)} to ${hostPort(wanted.host, wanted.port)}`;
  const certifiedNames = [
    wanted.host,
    ...after.config('apiServer', 'certSANs').items.map(({ text }) => text),
    ...transition.retainedAs('control-plane').map((host) => host.after.node?.advertised?.ip.text),
  ];
  if (!settings.applyFirst) {
    const safeRoute =
      'Carry the change out before you merge it: with apply, or by a plan with --apply-first. Or keep the endpoint, add the new name or address to apiServer.certSans, and give it to your clients.';
    yield { id: 'endpoint', reason: `${reason}.`, safeRoute };
  } else if (!certifiedNames.includes(old.host)) {
    const safeRoute = `Add ${old.host} to apiServer.certSans. Remove it in a later change.`;
    yield {
      id: 'endpoint',
      reason: `${reason}, and the new certificates would shut out the nodes that have not moved yet.`,
      safeRoute,
    };
  } else if (upgrade) {
    yield { id: 'endpoint', reason: `${reason} during an upgrade.`, safeRoute: SEPARATE_CHANGES };
  }
}

export function* endpointLeaves(transition: Transition): Iterable<Refused> {
  const endpoint = apiEndpointOf(transition.before);
  const holder = transition
    .leavingAs('control-plane')
    .find(({ name, addresses, node }) =>
      [name, node?.advertised?.ip.text, ...addresses].includes(endpoint?.host),
    );
  // When none stays, that is the refusal to act on.
  if (holder && transition.primaryControlPlane) {
    yield {
      id: 'endpoint-leaves',
      reason: `Every node reaches the API at ${endpoint?.host}, which would go with ${holder.name}.`,
      safeRoute: `First apply a change that keeps ${holder.name} and moves the endpoint to a load balancer or kubeVip. If ${holder.name} is lost already, restore a snapshot with "cdk8s-kubeadm restore".`,
    };
  }
}
