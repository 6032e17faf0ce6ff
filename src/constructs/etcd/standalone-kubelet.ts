import type { kubelet } from '../../../imports';
import { merge } from '../../core/data';
import { ErrorContext, invalid } from '../../core/errors';
import { cleanPath } from '../../core/paths';
import { HOST_PATH } from '../../model/host-paths';
import { DeclaredHost } from '../../synth/host/host';
import { unitPath, unitText } from '../../synth/host/systemd';
import { CONTAINERD_SOCKET, DEFAULT_PATH } from '../../upstream/defaults';

// It sorts after the drop-in of the kubeadm package, whose command it replaces.
const DROP_IN = unitPath('kubelet.service.d/20-standalone.conf');

/** Runs the host's static pods under a kubelet that belongs to no cluster. */
export function addStandaloneKubelet(
  place: ErrorContext,
  host: DeclaredHost,
  config?: kubelet.KubeletConfiguration,
): void {
  const path = HOST_PATH.standaloneKubeletConfig;
  const defaults = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    cgroupDriver: 'systemd',
    containerRuntimeEndpoint: CONTAINERD_SOCKET,
    staticPodPath: DEFAULT_PATH.staticPods,
    // There is no API server to ask who may call, so nobody can.
    enableServer: false,
    address: '127.0.0.1',
    authentication: { anonymous: { enabled: false }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
  };
  const podPath = config?.staticPodPath ?? DEFAULT_PATH.staticPods;
  if (cleanPath(podPath) !== DEFAULT_PATH.staticPods) {
    throw invalid(
      place,
      `the staticPodPath of ${host.name}`,
      podPath,
      `etcd's pod is in ${DEFAULT_PATH.staticPods}, and would never start. Remove it.`,
    );
  }
  host.addFile(place, { path, content: [merge<object>(defaults, config)] });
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
    reads: [path, DROP_IN],
    restarts: ['kubelet.service'],
  });
}
