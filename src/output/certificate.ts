import { Place } from '../core/errors';
import { SECRET } from '../core/placeholder';
import { CertificateRequest } from '../core/record';
import { Bundle } from './bundle';
import { Host } from './host';

/** Has `render` issue a certificate, and put it on a host as `<stem>.crt` and `<stem>.key`. */
export function addIssuedCertificate(
  place: Place,
  bundle: Bundle,
  host: Host,
  id: string,
  stem: string,
  request: CertificateRequest,
  owner?: string,
): { certFile: string; keyFile: string } {
  bundle.certificates[id] = request;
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
