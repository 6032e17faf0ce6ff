import { Authority, KeyPairPart, SECRET } from '../../model/placeholder';
import { CertificateRequest } from '../../model/record';
import { HostDraft } from './draft';
import { FileSpec } from './file';

export interface IssuedCertificate extends CertificateRequest {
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

/** A CA for kubeadm to find. A host that runs has its own, which must never be overwritten. */
export function authorityFile(folder: string, authority: Authority, part: KeyPairPart): FileSpec {
  return {
    path: `${folder}/ca.${part}`,
    mode: part === 'crt' ? '0644' : '0600',
    content: SECRET.authority(authority, part),
  };
}
