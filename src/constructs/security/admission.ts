import { unique } from '../../core/collections';
import { ErrorContext, requireOneOf } from '../../core/errors';
import { Feature, fileFeature } from './feature';
import { PodSecurityOptions } from './options';

const LEVELS = ['privileged', 'baseline', 'restricted'] as const;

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
  place: ErrorContext,
  podSecurity: PodSecurityOptions | undefined,
  systemNamespaces: readonly string[],
  limitEvents: boolean,
): Feature | undefined {
  const plugins = [
    ...(podSecurity ? [podSecurityPlugin(place, podSecurity, systemNamespaces)] : []),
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
  place: ErrorContext,
  options: PodSecurityOptions,
  systemNamespaces: readonly string[],
): object {
  const level = (mode: 'enforce' | 'warn' | 'audit', fallback: (typeof LEVELS)[number]): string =>
    options[mode] ?? fallback;
  return {
    name: 'PodSecurity',
    configuration: {
      apiVersion: 'pod-security.admission.config.k8s.io/v1',
      kind: 'PodSecurityConfiguration',
      defaults: {
        enforce: level('enforce', 'baseline'),
        warn: level('warn', 'restricted'),
        audit: level('audit', 'restricted'),
      },
      exemptions: {
        namespaces: unique([...systemNamespaces, ...(options.exemptNamespaces ?? [])]),
      },
    },
  };
}
