import { Construct } from 'constructs';
import { invalid } from '../../core/errors';
import { requireHostPath } from '../../core/paths';
import { assemblyOf } from '../../synth/assemblies';
import { addIssuedCertificate, keyPairAt } from '../../synth/host/certificate';
import { HostDraft } from '../../synth/host/draft';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { KubeProxyServiceOptions } from './options';

export const CERTIFICATE = `${DEFAULT_PATH.pki}/kube-proxy`;

/** How kube-proxy as a unit proves who it is. */
export interface Credentials {
  /** The user of its kubeconfig. */
  readonly user: object;
  /** The files that the user names. */
  readonly files: string[];
  /** Whether `render` issues its certificate. */
  readonly isIssued?: boolean;
}

export function credentialsOf(scope: Construct, options: KubeProxyServiceOptions): Credentials {
  const { auth = 'certificate', certFile, keyFile, tokenFile } = options;
  const unused = auth === 'token' ? (certFile ?? keyFile) : tokenFile;
  if (unused !== undefined) {
    throw invalid(
      scope,
      'auth',
      auth,
      `${unused} would not be used. Change auth, or remove that path.`,
    );
  }
  if (tokenFile !== undefined) {
    return { user: { tokenFile }, files: [requireHostPath(scope, 'tokenFile', tokenFile)] };
  }
  if (auth === 'token') {
    const purpose = 'A token of kube-proxy, with only the system:node-proxier role';
    return {
      user: { token: assemblyOf(scope).requestValue('kubeProxyToken', purpose) },
      files: [],
    };
  }
  const isIssued = (certFile ?? keyFile) === undefined;
  const pair = isIssued
    ? keyPairAt(CERTIFICATE)
    : {
        certFile: requireHostPath(scope, 'certFile', certFile as string),
        keyFile: requireHostPath(scope, 'keyFile', keyFile as string),
      };
  const user = { 'client-certificate': pair.certFile, 'client-key': pair.keyFile };
  return { user, files: [pair.certFile, pair.keyFile], isIssued };
}

export function addProxyCertificate(host: HostDraft, owner: string | undefined): void {
  addIssuedCertificate(host, {
    id: `kube-proxy-${host.name}`,
    stem: CERTIFICATE,
    owner,
    authority: 'cluster',
    // Every API server binds this name to the system:node-proxier role.
    commonName: 'system:kube-proxy',
    usages: ['client'],
  });
}

export function clusterCaOn({ cluster, finished: { role, node } }: HostDraft): string {
  return role === 'control-plane'
    ? `${cluster.certificatesDir}/ca.crt`
    : (node?.caCertPath ?? DEFAULT_PATH.caCertificate);
}
