import { ClusterModel } from '../../model/cluster';
import { documentsOf } from '../../model/read/file';
import { SecretsFile } from '../secrets/secrets-file';
import { isSamePem, sharedKeysOf } from '../secrets/shared-keys';
import { Found } from './survey';

/** Why the wanted EncryptionConfiguration would lose a key that this control plane has. */
export function lostEncryptionKeys(
  { host, facts }: Found,
  wanted: string | undefined,
  /** The keys that a folder has, whose removal the plan judges. */
  accountedFor: ReadonlySet<string>,
): string[] {
  const keys = encryptionKeysIn(wanted ?? '');
  const remedy = `Copy its value from the EncryptionConfiguration of ${host.name} into encryptionKeys of the secrets file`;
  return [...encryptionKeysIn(facts?.encryptionConfig ?? '')].flatMap(([name, secret]) => {
    if (keys.has(name)) {
      return keys.get(name) === secret
        ? []
        : `The encryption key ${name} is not the one that ${host.name} has. ${remedy}.`;
    }
    return wanted === undefined || accountedFor.has(name)
      ? []
      : `${host.name} has an encryption key ${name}, which the description lacks. ${remedy}, and list it in security.encryption.keys.`;
  });
}

/** Each key's secret, by its name. */
export function encryptionKeysIn(config: string): Map<string, string> {
  const providers = documentsOf({ path: 'config.yaml', text: config })
    .flatMap((document) => document.get('resources').items)
    .flatMap((resource) => resource.get('providers').items)
    .flatMap(({ entries }) => entries);
  const keys = providers.flatMap((provider) => provider.get('keys').items);
  return new Map(keys.map((key) => [key.get('name').text ?? '', key.get('secret').text ?? '']));
}

/** The keys that kubeadm made on this control plane, and that the secrets file lacks. */
export function unsavedKeys(
  { facts }: Found,
  { certificatesDir }: ClusterModel,
  secrets: SecretsFile,
): string[] {
  const saved = sharedKeysOf(secrets);
  const keys = { 'the service-account key': 'sa.pub', 'the front-proxy CA': 'front-proxy-ca.crt' };
  return Object.entries(keys).flatMap(([what, name]) => {
    const found = facts?.texts.get(`${certificatesDir}/${name}`);
    return found === undefined || isSamePem(found, saved[name]) ? [] : what;
  });
}
