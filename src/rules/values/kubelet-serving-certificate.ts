import { allSettings, ProgramSettings } from '../../model/settings';
import { Rule } from '../rule';

export const KUBELET_SERVING_CERTIFICATE: Rule = {
  id: 'kubelet-serving-certificate',
  severity: 'error',
  breaks:
    "With `--kubelet-certificate-authority` the API server verifies each kubelet's serving certificate, which is self-signed by default. The cluster starts, but logs, exec and port-forward fail.",
  fix: 'Set serverTLSBootstrap to true and approve the signing requests, or give each kubelet a tlsCertFile from that CA, or remove the flag.',
  check(cluster, report) {
    const isSelfSigned = (kubelet: ProgramSettings): boolean =>
      kubelet.isComplete && !kubelet.has('serverTLSBootstrap') && !kubelet.has('tlsCertFile');
    for (const server of allSettings(cluster, 'kube-apiserver')) {
      const flag = server.get('kubelet-certificate-authority');
      if (flag && flag.text !== '') {
        // A kubelet that only runs static pods, as on an etcd host, is no node.
        const kubelets = allSettings(cluster, 'kubelet').filter(
          ({ program }) => program.startedBy === 'kubeadm',
        );
        const kubelet = kubelets.find(isSelfSigned);
        const message = `--kubelet-certificate-authority is set, but the kubelet${kubelet?.program.node ? ` of ${kubelet.program.node.title}` : ''} signs its own certificate without serverTLSBootstrap, so logs, exec and port-forward fail.`;
        if (kubelet || kubelets.length === 0) {
          report(flag, message, { severity: kubelet ? 'error' : 'warning' });
        }
      }
    }
  },
};
