import { cloudControllersOf } from '../../model/addons';
import { Program } from '../../model/program';
import { Rule } from '../rule';
import { givenTaints, UNINITIALIZED } from './taints';

function lacksProvider({ flags }: Program): boolean {
  const flag = flags.get('cloud-provider');
  return !flag || flag.value === '';
}

export const EXTERNAL_CLOUD_PROVIDER: Rule = {
  id: 'external-cloud-provider',
  severity: 'warning',
  breaks:
    'Only some kubelets have cloud-provider=external, so the other nodes get no provider ID, addresses or load balancer. Or the kubelets have it, and no cloud controller removes their taint.',
  fix: 'Give every kubelet cloud-provider=external, and run one cloud controller.',
  check(cluster, report) {
    const kubelets = cluster.programsNamed('kubelet').filter(({ node }) => node);
    const external = kubelets.filter(({ flags }) => flags.value('cloud-provider') === 'external');
    const hasController =
      cloudControllersOf(cluster).length > 0 || cluster.record?.cloud !== undefined;
    const manager = cluster
      .programsNamed('kube-controller-manager')[0]
      ?.flags.value('cloud-provider');
    if (external.length > 0 || hasController || manager === 'external') {
      for (const { at, node } of kubelets.filter(lacksProvider)) {
        report(
          at.get('kubeletExtraArgs'),
          node?.host?.record
            ? `The kubelet of ${node.title} lacks cloud-provider=external, so the cloud controller never initializes it.`
            : `These files do not give the kubelet of ${node?.title} cloud-provider=external. Unless the host does, as in /etc/default/kubelet, no cloud controller initializes it.`,
        );
      }
    }
    if (external.length === 0 && !hasController) {
      const message = `The taint ${UNINITIALIZED.key} is set without cloud-provider=external, and only a cloud controller removes it.`;
      const remedy =
        'Remove the taint. With cloud-provider=external the kubelet sets it by itself.';
      givenTaints(cluster, UNINITIALIZED.key).forEach((at) => report(at, message, { remedy }));
    }
    if (external.length > 0 && !hasController) {
      if (cluster.isComplete) {
        report(
          external[0].flags.get('cloud-provider')?.at ?? external[0].at,
          'cloud-provider is external, but the manifests have no cloud controller. Nodes stay tainted until one runs.',
        );
      } else {
        cluster.unchecked.add(
          'No cloud controller is in the input, so whether it can start was not checked.',
        );
      }
    }
  },
};
