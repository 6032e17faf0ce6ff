// What the renewal timer, `apply --renew-certificates` and `status` must agree on.
import { DEFAULT_PATH } from '../upstream/defaults';
import { parseDuration } from '../upstream/go';
import { ClusterModel } from './cluster';
import { Host } from './host';
import { HOST_PATH } from './host-paths';

const NAME = 'renew-certificates';
const YEAR_SECONDS = 365 * 24 * 3600;

export const RENEWAL = {
  script: `${HOST_PATH.scripts}/${NAME}`,
  service: `${NAME}.service`,
  timer: `${NAME}.timer`,
  /** Whom the lock names while the timer has it, and the Event of the host whose turn it is. */
  owner: NAME,
  /** In certificatesDir until the pods have restarted: the certificate that was due. The name has the format. */
  unfinished: 'renewing-v1',
};

export const RENEWAL_UNITS = [RENEWAL.service, RENEWAL.timer].map(
  (unit) => `${DEFAULT_PATH.systemdUnits}/${unit}`,
);

/** The file with the ClusterConfiguration. Without it, kubeadm may take an external etcd for a stacked one. */
export function renewalConfigOf({ files }: Host): string {
  return files.has(HOST_PATH.sharedConfig) ? HOST_PATH.sharedConfig : HOST_PATH.kubeadmConfig;
}

export function renewalLine(config: string): string {
  return `kubeadm certs renew all --config ${config}`;
}

/** How long a certificate that kubeadm issues lasts. */
export function validitySecondsOf(cluster: ClusterModel): number {
  return parseDuration(cluster.config('certificateValidityPeriod').text ?? '') || YEAR_SECONDS;
}
