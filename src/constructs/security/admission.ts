import { unique } from '../../core/collections';
import { Feature, fileFeature } from './feature';
import { PodSecurityOptions } from './options';

const EVENT_RATE_LIMIT = {
  name: 'EventRateLimit',
  configuration: {
    apiVersion: 'eventratelimit.admission.k8s.io/v1alpha1',
    kind: 'Configuration',
    limits: [{ type: 'Namespace', qps: 50, burst: 100 }],
  },
};

/** The file that configures admission plugins, if any needs it. */
export function admissionConfig(
  podSecurity: PodSecurityOptions | undefined,
  systemNamespaces: readonly string[],
  limitEvents: boolean,
): Feature | undefined {
  const plugins = [
    ...(podSecurity ? [podSecurityPlugin(podSecurity, systemNamespaces)] : []),
    ...(limitEvents ? [EVENT_RATE_LIMIT] : []),
  ];
  const config = {
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'AdmissionConfiguration',
    plugins,
  };
  return plugins.length === 0
    ? undefined
    : fileFeature('admission-control-config-file', '/etc/kubernetes/admission/config.yaml', [
        config,
      ]);
}

function podSecurityPlugin(
  options: PodSecurityOptions,
  systemNamespaces: readonly string[],
): object {
  return {
    name: 'PodSecurity',
    configuration: {
      apiVersion: 'pod-security.admission.config.k8s.io/v1',
      kind: 'PodSecurityConfiguration',
      defaults: {
        enforce: options.enforce ?? 'baseline',
        warn: options.warn ?? 'restricted',
        audit: options.audit ?? 'restricted',
      },
      exemptions: {
        namespaces: unique([...systemNamespaces, ...(options.exemptNamespaces ?? [])]),
      },
    },
  };
}
