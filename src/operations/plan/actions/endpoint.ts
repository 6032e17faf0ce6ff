import { DEFAULT_PATH } from '../../../upstream/defaults';
import { BashTable, Machine, remoteWord, ssh, until } from './ssh';

/** What moves a cluster to another control-plane endpoint. `to` is its URL. */
export type EndpointAction = { readonly on: Machine; readonly to: string } &
  /** Once the node can reach the API there. It edits only those that name `from`. */
  (
    | { readonly type: 'move-kubeconfigs'; readonly from: string; readonly paths: string[] }
    /** For the nodes that join later, and for a kube-proxy that kubeadm installed. */
    | { readonly type: 'publish-endpoint'; readonly hasKubeadmProxy: boolean }
  );

export const ENDPOINT_BASH: BashTable<EndpointAction> = {
  'move-kubeconfigs': ({ on, from, to, paths }) => {
    const ask = `kubectl --kubeconfig ${DEFAULT_PATH.kubeletKubeconfig} --server ${remoteWord(to)} get --raw /version --request-timeout 10s`;
    const edit = remoteWord(`s|server: ${from.replace(/[.[\]]/g, '\\$&')}$|server: ${to}|`);
    return ssh(
      on,
      until(ask),
      `for path in ${paths.join(' ')}; do [ ! -e $path ] || sed -i ${edit} $path; done`,
    );
  },
  'publish-endpoint': ({ on, to, hasKubeadmProxy }) => {
    const kubectl = `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig}`;
    const edit = remoteWord(`s|server: https://[][[:alnum:].:-]*|server: ${to}|`);
    const rewrite = (configMap: string): string =>
      `${kubectl} get configmap ${configMap} -o yaml | sed ${edit} | ${kubectl} replace -f -`;
    return ssh(
      on,
      rewrite('-n kube-public cluster-info'),
      ...(hasKubeadmProxy
        ? [
            rewrite('-n kube-system kube-proxy'),
            `${kubectl} -n kube-system rollout restart daemonset/kube-proxy`,
          ]
        : []),
    );
  },
};
