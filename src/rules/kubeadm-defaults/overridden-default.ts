import { tokenJoinerOf } from '../nodes/token-join';
import { posix } from 'node:path';
import { ClusterModel } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { settingAcross, settingsOf } from '../../model/settings';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { Report, Rule } from '../rule';

function checkKubelets(cluster: ClusterModel, report: Report): void {
  const withoutScheme = (socket: string): string =>
    socket.replace(/^unix:\/\/|\/var(?=\/run)/g, '');
  for (const kubelet of cluster.programsNamed('kubelet')) {
    const pods = kubelet.node?.isControlPlane
      ? settingsOf(cluster, kubelet).ofFlag('pod-manifest-path')
      : undefined;
    if (pods && posix.join(pods.text, '.').replace(/\/$/, '') !== DEFAULT_PATH.staticPods) {
      report(
        pods.at,
        `staticPodPath is ${pods.text}, but kubeadm writes the control plane to ${DEFAULT_PATH.staticPods}.`,
      );
    }
    const endpoint = kubelet.config?.get('containerRuntimeEndpoint');
    const socket = endpoint?.string
      ? kubelet.node?.registration.get('criSocket').string
      : undefined;
    if (endpoint?.string && socket && withoutScheme(socket) !== withoutScheme(endpoint.string)) {
      report(
        endpoint,
        `containerRuntimeEndpoint is ${endpoint.string}, but kubeadm replaces it with the criSocket, ${socket}.`,
        { severity: 'warning' },
      );
    }
  }
}

export const OVERRIDDEN_DEFAULT: Rule = {
  id: 'overridden-default',
  severity: 'error',
  breaks:
    'A setting overrides the static pod folder or bootstrap token authentication, which kubeadm relies on. Overriding the NodeRestriction plugin or the runtime socket is a warning.',
  fix: 'Remove the setting, and kubeadm sets it.',
  check(cluster, report) {
    checkKubelets(cluster, report);
    for (const { flags, startedBy } of cluster.programsNamed('kube-apiserver')) {
      const plugins = flags.get('enable-admission-plugins');
      const kept = flags
        .items('enable-admission-plugins')
        .some(({ item }) => item === 'NodeRestriction');
      if (plugins?.value !== undefined && !kept && startedBy === 'kubeadm') {
        report(
          plugins.at,
          "enable-admission-plugins replaces kubeadm's list, so NodeRestriction is off and any kubelet may change any node.",
          { remedy: 'Add NodeRestriction to the list.', severity: 'warning' },
        );
      }
    }
    const tokenAuth = settingAcross(cluster, 'kube-apiserver', 'enable-bootstrap-token-auth');
    for (const { text, at } of tokenAuth) {
      const joining = tokenJoinerOf(cluster);
      if (joining && goBoolean(text) === false) {
        report(at, `enable-bootstrap-token-auth is off, but ${joining.title} joins with a token.`);
      }
    }
  },
};
