import { addIfNew } from '../../../core/collections';
import { kmsSectionsIn } from '../../../model/encryption';
import {
  all,
  Check,
  distinct,
  each,
  exactlyOne,
  fields,
  format,
  oneOf,
  onlyFields,
  secret,
} from '../check';
import { INTEGER, matching, PERIOD, TEXT } from '../formats';

const BASE64 = /^([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

function keys(...sizes: number[]): Check {
  const allowed = `${sizes.join(' or ')} random bytes in base64, as from "head -c 32 /dev/urandom | base64"`;
  const key = format(
    allowed,
    (text) =>
      BASE64.test(text.replace(/[\r\n]/g, '')) &&
      sizes.includes(Buffer.from(text, 'base64').length),
  );
  return onlyFields({ 'keys!': each(onlyFields({ 'name!': TEXT, 'secret!': secret(key) })) });
}

const KMS = onlyFields(
  {
    apiVersion: oneOf('', 'v1', 'v2'),
    'name!': TEXT,
    'endpoint!': matching(/^unix:\/\/\/./, 'a socket such as unix:///run/kms.sock'),
    cachesize: INTEGER,
    timeout: PERIOD,
  },
  (kms, scope) => {
    if (kms.get('apiVersion').string === 'v2') {
      fields({
        name: matching(/^[^:]*$/, 'a name without ":"'),
        cachesize: format('no cachesize with apiVersion v2', () => false, 'number'),
      })(kms, scope);
    }
  },
);

const PROVIDERS = {
  aescbc: keys(16, 24, 32),
  aesgcm: keys(16, 24, 32),
  secretbox: keys(32),
  identity: onlyFields({}),
  kms: KMS,
};

const RESOURCE = format(
  'a resource in lower case, such as secrets, deployments.apps, *.apps or *.*',
  (text) =>
    !/[A-Z]|^\*$|^[^*].*\.\*$|^(apiserveripinfo|serviceipallocations|servicenodeportallocations)$|\.(extensions|events\.k8s\.io)$/.test(
      text,
    ),
);

/** A wildcard may not stand beside a resource that it covers. */
const NO_OVERLAP: Check = (list, scope) => {
  const groupOf = (name: string): string => name.split('.').slice(1).join('.');
  const names = list.items.flatMap(({ string }) => string ?? []);
  const wildcard = names.find(
    (name) =>
      name.startsWith('*.') &&
      names.some((other) => other !== name && (name === '*.*' || groupOf(other) === groupOf(name))),
  );
  if (wildcard) {
    scope.fail(
      list,
      `${list.field} has ${wildcard} beside a resource that it covers`,
      'Give that resource an earlier entry of its own, or leave it out.',
    );
  }
};

const DISTINCT_KMS_NAMES: Check = (config, scope) => {
  const seen = new Set<string | undefined>();
  for (const kms of kmsSectionsIn(config)) {
    const name = kms.get('name');
    if (!addIfNew(seen, name.string) && kms.get('apiVersion').string === 'v2') {
      scope.fail(
        name,
        `${name.field} repeats the name of another KMS provider`,
        'Give each its own name, also in another entry of resources.',
      );
    }
  }
};

export const ENCRYPTION = onlyFields(
  {
    'apiVersion!': oneOf('apiserver.config.k8s.io/v1', 'v1'),
    'kind!': oneOf('EncryptionConfiguration', 'EncryptionConfig'),
    'resources!': each(
      onlyFields({
        'resources!': all(each(RESOURCE), distinct(), NO_OVERLAP),
        'providers!': each(onlyFields(PROVIDERS, exactlyOne(...Object.keys(PROVIDERS)))),
      }),
    ),
  },
  DISTINCT_KMS_NAMES,
);
