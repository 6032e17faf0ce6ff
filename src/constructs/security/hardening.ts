import type { kubelet } from '../../../imports';
import { ErrorContext } from '../../core/errors';
import { Flags } from '../../core/flags';
import { Version } from '../../core/version';
import { ClusterAssembly } from '../../synth/assembly';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { HostMount } from '../../upstream/mount';
import { admissionConfig } from './admission';
import { addApprover } from './approver';
import { auditLog } from './audit';
import { authentication } from './authentication';
import { encryptionAtRest } from './encryption';
import { SecurityOptions } from './options';
import { reservedNames } from './reserved-names';

/** For TLS 1.2. Go does not let those of TLS 1.3 be chosen, and all of them are sound. */
const CIPHERS = ['AES_128_GCM_SHA256', 'AES_256_GCM_SHA384', 'CHACHA20_POLY1305'].flatMap(
  (cipher) => ['ECDSA', 'RSA'].map((signature) => `TLS_ECDHE_${signature}_WITH_${cipher}`),
);

const KUBELET_CA_FLAG = 'kubelet-certificate-authority';

const CIS_KUBELET: kubelet.KubeletConfiguration = {
  readOnlyPort: 0,
  // kubeadm would write 0s, which the benchmark's tools take for "never".
  streamingConnectionIdleTimeout: '4h',
  podPidsLimit: 4096,
  seccompDefault: true,
};

export interface SecurityContext {
  readonly version: Version;
  /** Namespaces whose pods must be privileged for the cluster to work. */
  readonly systemNamespaces: readonly string[];
  /** The names and addresses that the options give for the API. */
  readonly apiHosts: readonly string[];
}

/** The settings that the security options ask of the other components. */
export interface Hardening {
  readonly apiServerFlags: Flags;
  /** Those of them that name the cluster's CA. */
  readonly caFlags: string[];
  readonly apiServerMounts: HostMount[];
  /** On top of those that kubeadm enables. */
  readonly admissionPlugins: string[];
  readonly controllerManagerFlags: Flags;
  readonly schedulerFlags: Flags;
  readonly kubelet: kubelet.KubeletConfiguration;
}

/** Gives each control plane the files of the security options, and returns their settings. */
export function harden(
  place: ErrorContext,
  assembly: ClusterAssembly,
  options: SecurityOptions,
  context: SecurityContext,
): Hardening {
  const profile = options.profile ?? 'baseline';
  const cis = profile === 'cis';
  const byProfile = cis ? {} : undefined;
  const { audit = byProfile, encryption = byProfile, podSecurity = byProfile } = options;
  const { kubeletServingCertificates = cis, alwaysPullImages = cis } = options;

  const features = [
    audit && auditLog(place, audit),
    encryption && encryptionAtRest(place, encryption),
    authentication(place, context.version, options, cis),
    admissionConfig(podSecurity, context.systemNamespaces, cis),
  ].flatMap((feature) => feature || []);
  assembly.addFacts({ securityProfile: profile });
  assembly.onEveryHost((host) => {
    if (host.role === 'control-plane') {
      features.flatMap(({ files }) => files ?? []).forEach((file) => host.addFile(place, file));
      if (kubeletServingCertificates) {
        host.derive((draft) =>
          addApprover(draft, reservedNames(draft.cluster, ...context.apiHosts)),
        );
      }
    }
  });

  const baseline: Flags =
    profile === 'none' ? {} : { profiling: 'false', 'tls-cipher-suites': CIPHERS.join(',') };
  return {
    apiServerFlags: Object.assign(
      { ...baseline },
      cis && { 'service-account-extend-token-expiration': 'false' },
      kubeletServingCertificates && { [KUBELET_CA_FLAG]: DEFAULT_PATH.caCertificate },
      ...features.map(({ flags }) => flags),
    ),
    caFlags: kubeletServingCertificates ? [KUBELET_CA_FLAG] : [],
    apiServerMounts: features.flatMap(({ mounts }) => mounts ?? []),
    admissionPlugins: [
      ...(cis ? ['DenyServiceExternalIPs', 'EventRateLimit'] : []),
      ...(alwaysPullImages ? ['AlwaysPullImages'] : []),
    ],
    controllerManagerFlags: { ...baseline, ...(cis && { 'terminated-pod-gc-threshold': '1000' }) },
    schedulerFlags: baseline,
    kubelet: {
      ...(profile !== 'none' && { enableProfilingHandler: false, tlsCipherSuites: CIPHERS }),
      ...(cis && CIS_KUBELET),
      ...(kubeletServingCertificates && { serverTLSBootstrap: true }),
    },
  };
}
