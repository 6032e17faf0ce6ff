// What `kubeadm config validate` accepts in kubeadm's own documents.
import { isSubdomain } from '../../core/names';
import { WHOLE_BOOTSTRAP_TOKEN } from '../../core/redact';
import { isSet } from '../../model/read/value';
import { parseUrl, splitHostPort } from '../../upstream/go';
import {
  all,
  atMostOne,
  Check,
  each,
  exactlyOne,
  fields,
  format,
  needs,
  oneOf,
  orEmpty,
  secret,
} from './check';
import { ABSOLUTE_PATH, DNS_NAME, integer, isIp, isPort, isUnreachable, matching } from './formats';

/** Go reads a bare "-" as an empty text or mapping. A template's loop often leaves one. */
const NO_EMPTY_ENTRY: Check = (list, scope) => {
  for (const item of list.items.filter(({ exists }) => !exists)) {
    scope.fail(item, `${item.field} is an empty entry`, 'Remove it.');
  }
};
const listOf = (check: Check): Check => all(NO_EMPTY_ENTRY, each(check));

const COMPONENT = fields({ extraArgs: NO_EMPTY_ENTRY });

const TOKEN = secret(
  matching(
    WHOLE_BOOTSTRAP_TOKEN,
    'a token from "kubeadm token generate": 6 lower-case letters or digits, a dot, and 16 more',
  ),
);
const CERTIFICATE_KEY = secret(
  orEmpty(
    matching(
      /^[\da-f]{64}$/i,
      'the 64 hexadecimal digits that "kubeadm certs certificate-key" prints',
    ),
  ),
);
const PATH = orEmpty(ABSOLUTE_PATH);
const PULL_POLICY = oneOf('', 'Always', 'IfNotPresent', 'Never');
const isSan = (text: string): boolean => isIp(text) || isSubdomain(text.replace(/^\*\./, ''));
const ETCD_SANS = listOf(
  format('an IP address, or a DNS name in lower case that may begin with "*."', isSan),
);
// kubeadm puts these, and a node's name, in lower case before it judges them.
const API_SANS = listOf(
  format('an IP address, or a DNS name that may begin with "*."', (text) =>
    isSan(text.toLowerCase()),
  ),
);
const NODE_NAME = format(
  'letters, digits, "-" and ".", with a letter or digit at both ends of each part',
  (text) => isSubdomain(text.trim().toLowerCase()),
);
const SOCKET = orEmpty(
  format('a socket such as unix:///run/containerd/containerd.sock', (text) =>
    parseUrl(text.startsWith('unix') ? text : `unix://${text}`),
  ),
);

const HOST_PART = '[a-zA-Z\\d](?:[a-zA-Z\\d-]*[a-zA-Z\\d])?';
const REGISTRY = new RegExp(`^(?:${HOST_PART}(?:\\.${HOST_PART})*|\\[[\\da-fA-F:]+\\])(?::\\d+)?$`);
const REPOSITORY_PART = /^[a-z\d]+(?:(?:[._]|__|-+)[a-z\d]+)*$/;
const REPOSITORY = orEmpty(
  format(
    'a registry and an optional path, such as registry.example.com/k8s, with no scheme, tag or final "/"',
    (text) =>
      text
        .split('/')
        .every((part, index) => REPOSITORY_PART.test(part) || (index === 0 && REGISTRY.test(part))),
  ),
);

const API_ENDPOINT = fields({
  advertiseAddress: orEmpty(
    format(
      'an IP address at which other machines reach this one, with no port or prefix length',
      (text) => isIp(text) && !isUnreachable(text),
    ),
  ),
  bindPort: integer(0, 65535),
});

const REGISTRATION = fields({
  name: orEmpty(NODE_NAME),
  kubeletExtraArgs: NO_EMPTY_ENTRY,
  criSocket: SOCKET,
  imagePullPolicy: PULL_POLICY,
});

const BOOTSTRAP_TOKEN = fields(
  {
    token: TOKEN,
    usages: listOf(oneOf('signing', 'authentication')),
    groups: listOf(
      matching(
        /^system:bootstrappers:[a-z0-9:-]{0,255}[a-z0-9]$/,
        'a group that begins with system:bootstrappers:, in lower case',
      ),
    ),
  },
  (token, scope) => {
    const expires = token.get('expires');
    if (isSet(expires)) {
      const problem = `${expires.field} excludes ttl, which always has a default`;
      scope.fail(expires, problem, 'Use ttl instead.');
    }
  },
  (token, scope) => {
    const usages = token.get('usages');
    if (isSet(usages) && !usages.items.some(({ string }) => string === 'authentication')) {
      scope.fail(
        usages,
        `${usages.field} lacks authentication, which the token's groups need`,
        'Add it.',
      );
    }
  },
);

const DISCOVERY = fields(
  {
    bootstrapToken: fields(
      {
        'token!': TOKEN,
        'apiServerEndpoint!': format(
          'a host and a port with no scheme, such as api.example.com:6443',
          splitHostPort,
        ),
      },
      (discovery, scope) => {
        if (
          !isSet(discovery.get('caCertHashes')) &&
          !discovery.get('unsafeSkipCAVerification').raw
        ) {
          const remedy = 'Add the hash that "kubeadm token create --print-join-command" shows.';
          scope.fail(
            discovery.get('caCertHashes'),
            `${discovery.field} has no caCertHashes`,
            remedy,
          );
        }
      },
    ),
    file: fields({
      'kubeConfigPath!': format('a path or an https:// URL', (text) =>
        /^(https)?$/.test(parseUrl(text)?.scheme ?? 'none'),
      ),
    }),
    tlsBootstrapToken: orEmpty(TOKEN),
  },
  exactlyOne('bootstrapToken', 'file'),
);

const EXTERNAL_ETCD = fields(
  {
    'endpoints!': NO_EMPTY_ENTRY,
    httpEndpoints: each(format('a URL with a scheme', (text) => parseUrl(text)?.scheme)),
    caFile: PATH,
    certFile: PATH,
    keyFile: PATH,
  },
  needs('certFile', 'keyFile'),
  needs('keyFile', 'certFile'),
  needs('certFile', 'caFile'),
  (etcd, scope) => {
    const hasTls = ['caFile', 'certFile', 'keyFile'].some((name) => isSet(etcd.get(name)));
    const allowed = hasTls
      ? 'an https:// URL, since certificates are given'
      : 'a URL with a scheme, such as https://10.0.0.21:2379';
    each(
      format(allowed, (text) =>
        hasTls ? parseUrl(text)?.scheme === 'https' : parseUrl(text)?.scheme,
      ),
    )(etcd.get('endpoints'), scope);
  },
);

const ALGORITHM: Check = (value, scope) =>
  oneOf(
    '',
    'RSA-2048',
    'RSA-3072',
    'RSA-4096',
    'ECDSA-P256',
    ...(scope.before(34) ? [] : ['ECDSA-P384']),
    ...(scope.before(38) ? [] : ['ML-DSA-44', 'ML-DSA-65', 'ML-DSA-87']),
  )(value, scope);

const ENDPOINT = orEmpty(
  format(
    'a DNS name in lower case or an IP address, and an optional port, with no scheme',
    (text) => {
      const { host, port } = splitHostPort(text) ?? { host: text, port: '' };
      return (isIp(host) || isSubdomain(host)) && (port === '' || isPort(port));
    },
  ),
);

const UPGRADE_STEP = fields({
  imagePullPolicy: PULL_POLICY,
  patches: fields({ directory: ABSOLUTE_PATH }),
});

export const KUBEADM_DOCUMENTS: Record<string, Check> = {
  InitConfiguration: fields({
    bootstrapTokens: each(BOOTSTRAP_TOKEN),
    certificateKey: CERTIFICATE_KEY,
    localAPIEndpoint: API_ENDPOINT,
    nodeRegistration: REGISTRATION,
  }),
  JoinConfiguration: fields({
    caCertPath: orEmpty(matching(/^\/.*\.crt$/, 'an absolute path that ends in .crt')),
    controlPlane: fields({ certificateKey: CERTIFICATE_KEY, localAPIEndpoint: API_ENDPOINT }),
    'discovery!': DISCOVERY,
    nodeRegistration: REGISTRATION,
  }),
  ClusterConfiguration: fields({
    apiServer: fields({ certSANs: API_SANS, extraArgs: NO_EMPTY_ENTRY }),
    controllerManager: COMPONENT,
    scheduler: COMPONENT,
    certificatesDir: PATH,
    controlPlaneEndpoint: ENDPOINT,
    dns: fields({ imageRepository: REPOSITORY }),
    encryptionAlgorithm: ALGORITHM,
    etcd: fields(
      {
        local: fields({
          dataDir: PATH,
          imageRepository: REPOSITORY,
          extraArgs: NO_EMPTY_ENTRY,
          peerCertSANs: ETCD_SANS,
          serverCertSANs: ETCD_SANS,
        }),
        external: EXTERNAL_ETCD,
      },
      atMostOne('local', 'external'),
    ),
    imageRepository: REPOSITORY,
    networking: fields({ dnsDomain: orEmpty(DNS_NAME) }),
  }),
  ResetConfiguration: fields({
    certificatesDir: PATH,
    criSocket: SOCKET,
    unmountFlags: each(oneOf('MNT_FORCE', 'MNT_DETACH', 'MNT_EXPIRE', 'UMOUNT_NOFOLLOW')),
  }),
  UpgradeConfiguration: fields({ apply: UPGRADE_STEP, node: UPGRADE_STEP }),
};
