import { posix } from 'node:path';
import { ownValue, unique } from '../../core/collections';
import {
  errorAt,
  ErrorContext,
  invalid,
  requireInteger,
  requireList,
  requireMatch,
} from '../../core/errors';
import { SECRET } from '../../model/placeholder';
import { HostMount } from '../../upstream/mount';
import { Feature, fileFeature, requireOwnFolder } from './feature';
import { EncryptionOptions, KmsOptions } from './options';

const FIELD = 'security.encryption';
const IDENTITY = { identity: {} };

export function encryptionAtRest(place: ErrorContext, options: EncryptionOptions): Feature {
  const { provider = 'secretbox', resources = ['secrets'], kms = {} } = options;
  const names = keyNames(place, options.keys, kms);
  const keys = names
    .filter((name) => !ownValue(kms, name))
    .map((name) => ({ name, secret: SECRET.encryptionKey(name) }));
  const local = { [provider]: { keys } };
  // The first provider writes. `identity` keeps what was stored in the clear readable.
  const providers = unique(
    names.map((name) => (ownValue(kms, name) ? kmsProvider(place, name, kms[name]) : local)),
  );
  const { decryptOnly, decryptOnlyResources = [] } = options;
  const twice = decryptOnlyResources.find((resource) => resources.includes(resource));
  if (twice !== undefined) {
    throw invalid(
      place,
      `${FIELD}.decryptOnlyResources`,
      twice,
      'It is in resources too. Keep it in one of the two.',
    );
  }
  if (decryptOnlyResources.length > 0 && ownValue(kms, names[0])) {
    throw errorAt(
      place,
      `${FIELD}.decryptOnlyResources needs a key of the secrets file first in keys, since the API server takes a KMS plugin for only one list of resources. Rotate to such a key first, and back afterwards.`,
    );
  }
  const config = fileFeature(
    'encryption-provider-config',
    '/etc/kubernetes/encryption/config.yaml',
    [
      {
        apiVersion: 'apiserver.config.k8s.io/v1',
        kind: 'EncryptionConfiguration',
        resources: [
          ...(decryptOnlyResources.length > 0
            ? [{ resources: decryptOnlyResources, providers: [IDENTITY, local] }]
            : []),
          {
            resources,
            providers: decryptOnly ? [IDENTITY, ...providers] : [...providers, IDENTITY],
          },
        ],
      },
    ],
  );
  return { ...config, mounts: [...config.mounts, ...socketMounts(Object.values(kms))] };
}

/** Those of the secrets file's keys and of the KMS plugins, in their order. */
function keyNames(
  place: ErrorContext,
  keys: string[] | undefined,
  kms: Record<string, KmsOptions>,
): string[] {
  const plugins = Object.keys(kms);
  // With several plugins, the order of a map must not decide which one writes.
  const names = keys ?? (plugins.length === 1 ? plugins : ['key1']);
  requireList(place, `${FIELD}.keys`, names, '["key1"]').forEach((name, index) => {
    const field = `${FIELD}.keys[${index}]`;
    requireMatch(place, field, name, /^[A-Za-z0-9][\w-]*$/, 'Use letters, digits, "_" and "-".');
    if (names.indexOf(name) < index) {
      throw invalid(place, field, name, 'Name each key once.');
    }
  });
  const unused = plugins.find((name) => !names.includes(name));
  if (unused !== undefined) {
    const remedy = `List the KMS plugin ${JSON.stringify(unused)} there too: first to encrypt, or later only to decrypt.`;
    throw invalid(place, `${FIELD}.keys`, keys, remedy);
  }
  return names;
}

function kmsProvider(
  place: ErrorContext,
  name: string,
  { socket, timeoutSeconds = 3 }: KmsOptions,
): object {
  const field = `${FIELD}.kms.${name}`;
  return {
    kms: {
      apiVersion: 'v2',
      name,
      endpoint: `unix://${requireOwnFolder(place, `${field}.socket`, socket)}`,
      timeout: `${requireInteger(place, `${field}.timeoutSeconds`, timeoutSeconds, 1)}s`,
    },
  };
}

/** Of the folders, since a plugin makes a new socket each time that it starts. */
function socketMounts(plugins: KmsOptions[]): HostMount[] {
  return unique(plugins.map(({ socket }) => posix.dirname(socket))).map((hostPath, index) => ({
    name: `kms-${index + 1}`,
    hostPath,
    pathType: 'DirectoryOrCreate',
  }));
}
