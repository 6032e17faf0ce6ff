import { CloudNetwork, probesKubeProxy } from '../../upstream/cloud-controllers';
import { CloudContext, CloudProvider } from './provider';

/** What a CNI must know of the cloud. */
export function cloudNetworkOf(
  cloud: CloudProvider | undefined,
  context: CloudContext,
): CloudNetwork | undefined {
  if (!cloud) {
    return undefined;
  }
  const { routes = false, onlyExternal = [] } = cloud._describe(context);
  return { routes, onlyExternal, probesKubeProxy: probesKubeProxy(cloud.name) };
}
