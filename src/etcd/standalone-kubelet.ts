import { merge } from '../core/data';
import { Place } from '../core/errors';
import { CONTAINERD_SOCKET, HOST_PATH } from '../core/paths';
import { Host } from '../output/host';
import { unitPath, unitText } from '../output/systemd';

// It sorts after the drop-in of the kubeadm package, whose command it replaces.
const DROP_IN = unitPath('kubelet.service.d/20-standalone.conf');

/** Runs the host's static pods under a kubelet that belongs to no cluster. */
export function addStandaloneKubelet(place: Place, host: Host): void {
  const path = HOST_PATH.standaloneKubeletConfig;
  const defaults = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    cgroupDriver: 'systemd',
    containerRuntimeEndpoint: CONTAINERD_SOCKET,
    staticPodPath: HOST_PATH.staticPods,
    // There is no API server to ask who may call, so nobody can.
    enableServer: false,
    address: '127.0.0.1',
    authentication: { anonymous: { enabled: false }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
  };
  host.addFile(place, { path, content: [merge<object>(defaults, host.kubeletConfig)] });
  host.addFile(place, {
    path: DROP_IN,
    content: unitText({
      Service: { ExecStart: ['', `kubelet --config=${path}`], Restart: 'always' },
    }),
  });
  host.addStep({
    phase: 'etcd',
    name: 'start_kubelet',
    body: `on_change kubelet ${path} ${DROP_IN} -- \\\n  restart_unit kubelet.service`,
  });
}
