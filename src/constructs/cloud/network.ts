import { CloudNetwork, probesKubeProxy } from '../../upstream/cloud-controllers';
import { CloudContext, CloudProvider } from './provider';

/** What a CNI must know of the cloud. The controller, which is made later, reports a bad `cloud`. */
export function cloudNetworkOf(
  cloud: CloudProvider | undefined,
  context: CloudContext,
): CloudNetwork | undefined {
  if (typeof cloud?._describe !== 'function') {
    return undefined;
  }
  const { routes = false, onlyExternal = [] } = cloud._describe(context);
  return { routes, onlyExternal, probesKubeProxy: probesKubeProxy(cloud.name) };
}
