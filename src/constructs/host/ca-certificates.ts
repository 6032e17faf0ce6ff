import { ErrorContext } from '../../core/errors';
import { HOST_PATH, stampPath } from '../../model/host-paths';
import { HostSetup } from '../../synth/host/draft';
import { FileSpec } from '../../synth/host/file';
import { HostOptions } from '../../synth/host/options';
import { scriptFile } from '../../synth/host/script';
import { requireCertificates } from './pem';

const STEP = 'trust_ca_certificates';
const PREFIX = 'cdk8s-kubeadm-';
const DEBIAN_FOLDER = '/usr/local/share/ca-certificates';

export const TRUST_SCRIPT = `${HOST_PATH.scripts}/trust-ca-certificates.sh`;

const STORES = {
  debian: {
    folder: DEBIAN_FOLDER,
    // apt needs the bundle to fetch the package that makes it, which then finds the folder itself.
    update: `if command -v update-ca-certificates >/dev/null; then
  update-ca-certificates
else
  mkdir -p /etc/ssl/certs
  cat ${DEBIAN_FOLDER}/*.crt >>/etc/ssl/certs/ca-certificates.crt
fi`,
    afterRemoval: 'update-ca-certificates --fresh',
  },
  rhel: {
    folder: '/etc/pki/ca-trust/source/anchors',
    update: 'update-ca-trust extract',
    afterRemoval: 'update-ca-trust extract',
  },
};

/** Each certificate's file is named after its fingerprint, so that their order does not matter. */
export function caCertificateFiles(place: ErrorContext, options: HostOptions): FileSpec[] {
  const { caCertificates = [], os = 'debian' } = options;
  const { folder, afterRemoval } = STORES[os];
  const files = caCertificates
    .flatMap((pem, index) => requireCertificates(place, `hosts.caCertificates[${index}]`, pem))
    .map((certificate) => {
      const id = certificate.fingerprint256.replaceAll(':', '').slice(0, 16).toLowerCase();
      const path = `${folder}/${PREFIX}${id}.crt`;
      const onRemove = [`rm -f ${path} ${stampPath(STEP)} && ${afterRemoval}`];
      return [path, { path, content: certificate.toString(), effects: { onRemove } }] as const;
    });
  return [...new Map(files).values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Has the system trust these files before anything is downloaded. */
export function trustSetup({ os = 'debian' }: HostOptions, certificates: FileSpec[]): HostSetup {
  if (certificates.length === 0) {
    return { files: [], steps: [] };
  }
  const reads = certificates.map(({ path }) => path);
  const body = `on_change ${STEP} ${reads.join(' ')} -- ${TRUST_SCRIPT}`;
  return {
    files: [scriptFile(TRUST_SCRIPT, 'Trusts hosts.caCertificates.', STORES[os].update)],
    steps: [{ phase: 'before-packages', name: STEP, body, reads }],
  };
}
