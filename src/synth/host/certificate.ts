import { ErrorContext } from '../../core/errors';
import { SECRET } from '../../model/placeholder';
import { CertificateRequest } from '../../model/record';
import { ClusterAssembly } from '../assembly';
import { DeclaredHost } from './host';

/** Has `render` issue a certificate, and put it on a host as `<stem>.crt` and `<stem>.key`. */
export function addIssuedCertificate(
  place: ErrorContext,
  assembly: ClusterAssembly,
  host: DeclaredHost,
  id: string,
  stem: string,
  request: CertificateRequest,
  owner?: string,
): { certFile: string; keyFile: string } {
  assembly.certificates[id] = request;
  const [certFile, keyFile] = [`${stem}.crt`, `${stem}.key`];
  host.addFile(place, {
    path: certFile,
    owner,
    mode: '0644',
    content: SECRET.certificate(id, 'crt'),
  });
  host.addFile(place, { path: keyFile, owner, content: SECRET.certificate(id, 'key') });
  return { certFile, keyFile };
}
