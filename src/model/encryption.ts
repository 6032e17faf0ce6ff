import type { ClusterModel } from './cluster';
import { documentsOfFlag, hostPathOf } from './program';
import { Value } from './read/value';

export interface KmsProvider {
  readonly name: string;
  /** Its path on the host. Absent for an abstract socket, or one that no mount shows. */
  readonly socket?: string;
}

export function encryptionConfigOf(cluster: ClusterModel): Value | undefined {
  const [apiServer] = cluster.programsNamed('kube-apiserver');
  return apiServer && documentsOfFlag(apiServer, 'encryption-provider-config')[0];
}

/** The `kms` sections of an EncryptionConfiguration. */
export function kmsSectionsIn(config: Value | undefined): Value[] {
  return (config?.get('resources').items ?? [])
    .flatMap((entry) => entry.get('providers').items)
    .map((provider) => provider.get('kms'))
    .filter(({ exists }) => exists);
}

export function kmsProvidersOf(cluster: ClusterModel): KmsProvider[] {
  const [apiServer] = cluster.programsNamed('kube-apiserver');
  return kmsSectionsIn(encryptionConfigOf(cluster)).map((kms) => ({
    name: kms.get('name').text ?? '',
    socket: hostPathOf(apiServer, kms.get('endpoint').text?.replace('unix://', '') ?? ''),
  }));
}
