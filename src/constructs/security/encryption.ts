import { ErrorContext, invalid, requireList, requireMatch, requireOneOf } from '../../core/errors';
import { SECRET } from '../../model/placeholder';
import { Feature, fileFeature } from './feature';
import { EncryptionOptions } from './options';

export function encryptionAtRest(place: ErrorContext, options: EncryptionOptions): Feature {
  const { keys: names = ['key1'], provider = 'secretbox', resources = ['secrets'] } = options;
  const field = 'security.encryption';
  requireOneOf(place, `${field}.provider`, provider, ['secretbox', 'aescbc', 'aesgcm']);
  const keys = requireList(place, `${field}.keys`, names, '["key1"]').map((name, index) => {
    requireMatch(
      place,
      `${field}.keys[${index}]`,
      name,
      /^[A-Za-z0-9][\w-]*$/,
      'Use letters, digits, "_" and "-".',
    );
    if (names.indexOf(name) < index) {
      throw invalid(place, `${field}.keys[${index}]`, name, 'Name each key once.');
    }
    return { name, secret: SECRET.encryptionKey(name) };
  });
  // The first provider writes. `identity` keeps what was stored in the clear readable.
  const providers = [{ [provider]: { keys } }, { identity: {} }];
  const { decryptOnly, decryptOnlyResources: passing = [] } = options;
  const twice = passing.find((resource) => resources.includes(resource));
  if (twice !== undefined) {
    throw invalid(
      place,
      `${field}.decryptOnlyResources`,
      twice,
      'It is in resources too. Keep it in one of the two.',
    );
  }
  const inTheClear = [...providers].reverse();
  return fileFeature('encryption-provider-config', '/etc/kubernetes/encryption/config.yaml', [
    {
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'EncryptionConfiguration',
      resources: [
        ...(passing.length > 0 ? [{ resources: passing, providers: inTheClear }] : []),
        { resources, providers: decryptOnly ? inTheClear : providers },
      ],
    },
  ]);
}
