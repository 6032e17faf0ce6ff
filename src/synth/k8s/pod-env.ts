import type { k8s } from 'cdk8s-plus-27';
import { Endpoint } from '../../core/address';
import { isData } from '../../core/data';
import { ErrorContext, requireKeys } from '../../core/errors';
import { containerText } from '../../core/flags';

/** A container's environment by name: text, or where the kubelet gets the value. */
export type Env = Record<string, string | k8s.EnvVarSource | undefined>;

/** Leaves out the variables that are `undefined`. */
export function containerEnv(env: Env): k8s.EnvVar[] {
  return Object.entries(env).flatMap(([name, value]): k8s.EnvVar[] => {
    if (value === undefined) {
      return [];
    }
    return [
      isData(value) ? { name, valueFrom: value } : { name, value: containerText(`${value}`) },
    ];
  });
}

export function podField(fieldPath: string): k8s.EnvVarSource {
  return { fieldRef: { fieldPath } };
}

/** Points a Kubernetes client past the `kubernetes` Service, which needs kube-proxy or the CNI. */
export function apiServerEnv(endpoint: Endpoint | undefined): Env {
  return {
    KUBERNETES_SERVICE_HOST: endpoint?.host,
    KUBERNETES_SERVICE_PORT: endpoint?.port.toString(),
  };
}

/** Checks variables that a user gave. */
export function requireEnv(place: ErrorContext, field: string, env: Env | undefined): Env {
  const remedy = 'Use letters, digits and "_", and do not begin with a digit.';
  return requireKeys(place, field, env, /^[A-Za-z_]\w*$/, remedy);
}
