import { KUBEADM } from '../upstream/kubeadm';
import { Host } from './host';
import { HOST_PATH } from './host-paths';

/** A phase of `kubeadm init`, with one control plane's settings. */
export interface InitPhase {
  /** With its flags, such as `upload-config all`. */
  readonly phase: string;
  /** Whether the host has the `kubeadm-phase` script. Otherwise it has an InitConfiguration. */
  readonly hasScript: boolean;
}

export function initPhaseLine({ phase, hasScript }: InitPhase): string {
  return hasScript
    ? `${HOST_PATH.kubeadmPhase} ${phase}`
    : `${KUBEADM} init phase ${phase} --config ${HOST_PATH.kubeadmConfig}`;
}

export function initPhase({ files }: Host, phase: string): InitPhase {
  return { phase, hasScript: files.has(HOST_PATH.kubeadmPhase) };
}
