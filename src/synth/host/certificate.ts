import { isHostPath, requireHostPath } from '../../core/paths';
import { Authority, KeyPairPart, SECRET } from '../../model/placeholder';
import { CertificateRequest } from '../../model/record';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { HostDraft } from './draft';

interface IssuedCertificate extends CertificateRequest {
  /** Its key in `cluster.json`. */
  readonly id: string;
  /** The path of both files, without `.crt` or `.key`. */
  readonly stem: string;
  readonly owner?: string;
}

/** Has `render` issue a certificate, and put it and its key on the host. */
export function addIssuedCertificate(
  host: HostDraft,
  { id, stem, owner, ...request }: IssuedCertificate,
): void {
  host.certificates[id] = request;
  host.addFile({
    path: `${stem}.crt`,
    owner,
    mode: '0644',
    content: SECRET.certificate(id, 'crt'),
  });
  host.addFile({ path: `${stem}.key`, owner, content: SECRET.certificate(id, 'key') });
}

export function keyPairAt(stem: string): { certFile: string; keyFile: string } {
  return { certFile: `${stem}.crt`, keyFile: `${stem}.key` };
}

/** Gives a new host a CA in `folder`. One that runs has its own, which must never be overwritten. */
export function addAuthority(
  host: HostDraft,
  folder: string,
  authority: Authority,
  parts: KeyPairPart[],
): void {
  const { certificatesDir, nodes } = host.cluster;
  if (!isHostPath(certificatesDir)) {
    // A rule reports a relative path, and a node on its own can do with a CA that kubeadm makes.
    if (certificatesDir.startsWith('/') && nodes.length > 1) {
      requireHostPath(host.origin, 'certificatesDir', certificatesDir);
    }
    return;
  }
  const isMoved = certificatesDir !== DEFAULT_PATH.pki;
  for (const part of parts) {
    const path = `${folder}/ca.${part}`;
    // In a folder of their own choosing, users may bring the files themselves.
    if (!(isMoved && host.finished.files.has(path))) {
      const mode = part === 'crt' ? '0644' : '0600';
      host.addFile({
        path,
        mode,
        content: SECRET.authority(authority, part),
        effects: { firstBootOnly: true },
      });
    }
  }
}
