import { Finding } from '../../../src/core/finding';
import { Program } from '../../support/trial';
import { isWithin, names } from './naming';

/** Settings that a program uses only after the point at which a trial ends, by the rule that judges them. */
type LaterFailures = Record<string, string[]>;

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

const SIGNERS = [
  '',
  'kubelet-client-',
  'kubelet-serving-',
  'kube-apiserver-client-',
  'legacy-unknown-',
];

export const LATER_FAILURES: Record<Program, LaterFailures> = {
  // No kubelet, other client or aggregated API is there, and the probe is asked once.
  'kube-apiserver': {
    'unusable-value': words(`--authorization-mode --kubelet-client-certificate --kubelet-client-key
      --proxy-client-cert-file --proxy-client-key-file`),
    'kubelet-serving-certificate': ['--kubelet-certificate-authority'],
    'range-flag': ['--service-cluster-ip-range'],
    'file-not-mounted': ['--proxy-client-cert-file', '--proxy-client-key-file'],
  },
  // It never becomes the leader, and so starts no controller. Nothing probes it.
  'kube-controller-manager': {
    'unusable-value': words(`--kube-api-content-type --leader-elect-resource-name --controllers
      --leader-elect-resource-namespace --cidr-allocator-type --use-service-account-credentials`),
    'failing-probe': ['--secure-port'],
    'range-syntax': ['--cluster-cidr', '--service-cluster-ip-range'],
    'range-flag': ['--cluster-cidr', '--service-cluster-ip-range'],
    'node-mask': words(
      '--node-cidr-mask-size --node-cidr-mask-size-ipv4 --node-cidr-mask-size-ipv6',
    ),
    'in-tree-cloud-provider': ['--cloud-provider'],
    'file-not-mounted': [
      ...words(`--root-ca-file --service-account-private-key-file
        --pv-recycler-pod-template-filepath-nfs --pv-recycler-pod-template-filepath-hostpath`),
      ...SIGNERS.flatMap((signer) =>
        ['cert', 'key'].map((part) => `--cluster-signing-${signer}${part}-file`),
      ),
    ],
  },
  // It writes nothing, and nothing probes it.
  'kube-scheduler': {
    'unusable-value': ['--kube-api-content-type'],
    'failing-probe': ['--secure-port'],
  },
  // It registers no Node, serves no request and runs no pod.
  kubelet: {
    'unusable-value': words(`--address address --cgroup-driver cgroupDriver --cluster-dns clusterDNS
      --kube-api-content-type contentType --hostname-override --node-ip registerWithTaints
      --tls-cert-file tlsCertFile --tls-private-key-file tlsPrivateKeyFile
      --tls-cipher-suites tlsCipherSuites`),
    'hostname-override': ['--hostname-override'],
    'cluster-domain': ['--cluster-domain', 'clusterDomain'],
    'overridden-default': ['--pod-manifest-path', 'staticPodPath'],
  },
  // It stops before it reads its kubeconfig or writes a rule.
  'kube-proxy': {
    'unusable-value': words(`--ipvs-scheduler ipvs.scheduler
      --kube-api-content-type clientConnection.contentType`),
    'file-not-mounted': ['--kubeconfig'],
  },
  // It has no client, runs outside a pod, and is never restarted.
  etcd: {
    'unusable-value': ['--quota-backend-bytes'],
    'stacked-etcd-arguments': ['--listen-client-urls', '--advertise-client-urls'],
    'file-not-mounted': words(`--data-dir --wal-dir --cert-file --key-file --trusted-ca-file
      --client-cert-file --client-key-file --client-crl-file --peer-crl-file`),
  },
  // None of its phases runs.
  kubeadm: {
    'unusable-value': words(`skipPhases nodeRegistration.taints nodeRegistration.criSocket
      discovery.bootstrapToken.caCertHashes discovery.bootstrapToken.apiServerEndpoint
      certificateValidityPeriod caCertificateValidityPeriod dns.imageTag etcd.local.imageTag`),
  },
};

/** Whether an error is about a changed setting that the table has for its rule. */
export function failsLater(error: Finding, program: Program, changed: string[]): boolean {
  return (LATER_FAILURES[program][error.rule] ?? []).some(
    (setting) => changed.some((one) => isWithin(one, setting)) && names(error, setting),
  );
}
