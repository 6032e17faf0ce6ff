import { unique } from '../../core/collections';
import { ErrorContext, invalid } from '../../core/errors';
import { requireHostPath } from '../../core/paths';
import { Member } from '../../model/etcd-member';
import { SECRET } from '../../model/placeholder';
import { withMoreHosts } from '../../model/urls';
import { ClusterAssembly } from '../../synth/assembly';
import { addAuthority, addIssuedCertificate, keyPairAt } from '../../synth/host/certificate';
import { HostDraft } from '../../synth/host/draft';
import { DeclaredHost } from '../../synth/host/host';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { EtcdCertificateFiles, EtcdMember, EtcdOptions } from './options';

const FOLDER = `${DEFAULT_PATH.pki}/etcd`;
const CA_FILE = `${FOLDER}/ca.crt`;

export interface MemberCertificates {
  readonly server: EtcdCertificateFiles;
  readonly peer: EtcdCertificateFiles;
}

/** The paths of a member's certificates. Unless they exist already, `render` puts them there. */
export function memberCertificates(
  place: ErrorContext,
  host: DeclaredHost,
  member: EtcdMember,
  options: EtcdOptions,
): MemberCertificates {
  const existing = member.certificates ?? options.certificates;
  const existingPeer = member.peerCertificates ?? options.peerCertificates ?? existing;
  if (!existing) {
    host.derive(addTrustedAuthority);
  }
  const issue = (purpose: 'server' | 'peer', sans: string[]): EtcdCertificateFiles => {
    const stem = `${FOLDER}/${purpose}`;
    host.derive((draft) =>
      addIssuedCertificate(draft, {
        id: `etcd-${purpose}-${host.name}`,
        stem,
        authority: 'etcd',
        commonName: member.name,
        sans: withMoreHosts(unique(sans), advertisedHosts(draft, purpose)),
        // The server certificate also serves etcdctl on the member's own host.
        usages: ['server', 'client'],
      }),
    );
    return { caFile: CA_FILE, ...keyPairAt(stem) };
  };
  return {
    server: existing
      ? requireFiles(place, 'certificates', existing)
      : issue('server', [member.address, 'localhost', '127.0.0.1', '::1']),
    peer: existingPeer
      ? requireFiles(place, 'peerCertificates', existingPeer)
      : issue('peer', [member.address]),
  };
}

function advertisedHosts({ cluster, finished }: HostDraft, purpose: 'server' | 'peer'): string[] {
  const { advertisedClientUrls, advertisedPeerUrls } = new Member(cluster, finished);
  return (purpose === 'server' ? advertisedClientUrls : advertisedPeerUrls).map(({ host }) => host);
}

/** The files that a member's finished pod names, where they are other than the declared ones. */
export function certificatesInUse(
  member: Member,
  declared: MemberCertificates,
): MemberCertificates {
  const named = (prefix: string, files: EtcdCertificateFiles): EtcdCertificateFiles => ({
    caFile: member.file(`${prefix}trusted-ca-file`) ?? files.caFile,
    certFile: member.file(`${prefix}cert-file`) ?? files.certFile,
    keyFile: member.file(`${prefix}key-file`) ?? files.keyFile,
  });
  return { server: named('', declared.server), peer: named('peer-', declared.peer) };
}

/** The paths of the API server's client certificate. Every control plane gets the same one. */
export function apiServerCertificates(
  place: ErrorContext,
  assembly: ClusterAssembly,
  options: EtcdOptions,
): EtcdCertificateFiles {
  if (options.apiServerCertificates) {
    return requireFiles(place, 'apiServerCertificates', options.apiServerCertificates);
  }
  if (options.certificates || options.members?.some((member) => member.certificates)) {
    const remedy = 'The members trust an existing CA, so give the paths of a certificate from it.';
    throw invalid(place, 'apiServerCertificates', undefined, remedy);
  }
  const id = 'apiserver-etcd-client';
  const stem = `${DEFAULT_PATH.pki}/${id}`;
  assembly.onEveryHost((host) => {
    if (host.role === 'control-plane') {
      host.derive((draft) => {
        addTrustedAuthority(draft);
        addIssuedCertificate(draft, {
          id,
          stem,
          authority: 'etcd',
          commonName: 'kube-apiserver-etcd-client',
          usages: ['client'],
        });
      });
    }
  });
  return { caFile: CA_FILE, ...keyPairAt(stem) };
}

/** Lets kubeadm issue the certificates of its stacked etcd from the CA in the secrets file. */
export function addStackedAuthority(initNode: HostDraft): void {
  addAuthority(initNode, `${initNode.cluster.certificatesDir}/etcd`, 'etcd', ['crt', 'key']);
}

function addTrustedAuthority(host: HostDraft): void {
  host.addFile({ path: CA_FILE, mode: '0644', content: SECRET.authority('etcd', 'crt') });
}

function requireFiles(
  place: ErrorContext,
  field: string,
  files: EtcdCertificateFiles,
): EtcdCertificateFiles {
  const path = (name: keyof EtcdCertificateFiles): string =>
    requireHostPath(place, `${field}.${name}`, files[name]);
  return { caFile: path('caFile'), certFile: path('certFile'), keyFile: path('keyFile') };
}
