import { Construct } from 'constructs';
import { nonEmpty } from '../../core/data';
import { invalid } from '../../core/errors';
import { CloudControllerManager } from '../cloud';
import { controlPlaneTolerations } from './nodes';
import { ClusterProps } from './props';
import { ClusterFacts } from './settings';

export function addCloudController(
  cluster: Construct,
  props: ClusterProps,
  facts: ClusterFacts,
): CloudControllerManager | undefined {
  const { cloud, cloudControllerManager: options } = props;
  if (!cloud) {
    if (options) {
      const remedy = 'cloudControllerManager needs it, such as new HetznerCloud().';
      throw invalid(cluster, 'cloud', undefined, remedy);
    }
    return undefined;
  }
  return new CloudControllerManager(cluster, 'cloud-controller-manager', {
    ...options,
    ...facts,
    cloud,
    podCidrs: nonEmpty(facts.podCidrs),
    extraTolerations: [...(options?.extraTolerations ?? []), ...controlPlaneTolerations(props)],
    clusterName: props.clusterName ?? cluster.node.id,
    imageMirror: props.imageMirror,
    controlPlaneCount: props.controlPlane.length,
  });
}
