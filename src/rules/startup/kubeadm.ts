// What kubeadm refuses in its own documents. The subnets and the version have rules of their own.
import { parseIp } from '../../core/address';
import { Rule } from '../rule';
import {
  atMostOne,
  causing,
  Check,
  each,
  exactlyOne,
  fields,
  format,
  isSet,
  needs,
  oneOf,
  orEmpty,
  Scope,
  secret,
} from './check';
import {
  ABSOLUTE_PATH,
  ANYTHING,
  DNS_NAME,
  duration,
  integer,
  isIp,
  isPort,
  isSubdomain,
  LABEL_KEY,
  LABEL_VALUE,
  matching,
  TAINT_EFFECT,
} from './formats';
import { parseUrl, splitHostPort } from './go';
import { checkParsedFields } from './types';

const TOKEN = secret(
  matching(
    /^[a-z0-9]{6}\.[a-z0-9]{16}$/,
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
const SANS = each(
  format(
    'an IP address, or a DNS name in lower case that may begin with "*."',
    (text) => isIp(text) || isSubdomain(text.replace(/^\*\./, '')),
  ),
);
const SOCKET = orEmpty(
  format(
    'a socket such as unix:///run/containerd/containerd.sock',
    (text) =>
      parseUrl(text.startsWith('unix') ? text : `unix://${text}`) &&
      !/^(?!unix:|npipe:)\w+:\/\//.test(text),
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
      (text) => {
        const address = parseIp(text)?.text ?? text;
        return (
          isIp(text) &&
          !/^(127\.|169\.254\.|22[4-9]\.|23\d\.|255\.255\.255\.255$|::1$|fe[89ab].:|ff..:)/.test(
            address,
          )
        );
      },
    ),
  ),
  bindPort: integer(0, 65535),
});

const IGNORED_CHECKS: Check = (list, scope) => {
  const names = new Set(list.items.map(({ text }) => text?.toLowerCase()));
  if (names.has('all') && names.size > 1) {
    scope.fail(
      list,
      `${list.field} has "all" beside other names`,
      'Keep "all" alone, or name each check.',
    );
  }
};

const REGISTRATION = fields({
  name: orEmpty(DNS_NAME),
  criSocket: SOCKET,
  imagePullPolicy: PULL_POLICY,
});

const BOOTSTRAP_TOKEN = fields(
  {
    token: orEmpty(TOKEN),
    usages: each(oneOf('signing', 'authentication')),
    groups: each(
      matching(
        /^system:bootstrappers:[a-z0-9:-]{0,255}[a-z0-9]$/,
        'a group that begins with system:bootstrappers:, in lower case',
      ),
    ),
  },
  atMostOne('ttl', 'expires'),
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
    'endpoints!': ANYTHING,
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

const AT_ONCE: Record<string, Check> = {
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
    apiServer: fields({ certSANs: SANS }),
    certificatesDir: PATH,
    controlPlaneEndpoint: ENDPOINT,
    dns: fields({ imageRepository: REPOSITORY }),
    encryptionAlgorithm: ALGORITHM,
    etcd: fields(
      {
        local: fields({
          dataDir: PATH,
          imageRepository: REPOSITORY,
          peerCertSANs: SANS,
          serverCertSANs: SANS,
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

export const KUBEADM_VALUE: Rule = {
  id: 'kubeadm-value',
  severity: 'error',
  breaks:
    "kubeadm's validator refuses a value in one of its own documents: a token, certificate key, node name, socket, address, endpoint, SAN, image repository, path or duration, or a discovery or etcd section that is incomplete. Nothing is installed.",
  fix: 'Use a value of the kind that the finding names.',
  check(cluster, report) {
    const scope = new Scope(cluster, report, 'kubeadm refuses the file');
    for (const document of cluster.configs.filter(({ kind }) => Object.hasOwn(AT_ONCE, kind))) {
      AT_ONCE[document.kind](document, scope);
      checkParsedFields(document, scope);
    }
  },
};

/** Each phase, with the phases below it in any supported minor. */
const PHASES: Record<string, Record<string, string>> = {
  InitConfiguration: {
    preflight: '',
    certs:
      'ca apiserver apiserver-kubelet-client front-proxy-ca front-proxy-client etcd-ca etcd-server etcd-peer etcd-healthcheck-client apiserver-etcd-client sa',
    kubeconfig: 'admin super-admin kubelet controller-manager scheduler',
    etcd: 'local',
    'control-plane': 'apiserver controller-manager scheduler',
    'kubelet-start': '',
    'wait-control-plane': '',
    'upload-config': 'kubeadm kubelet',
    'upload-certs': '',
    'mark-control-plane': '',
    'bootstrap-token': '',
    'kubelet-finalize': 'enable-client-cert-rotation experimental-cert-rotation',
    addon: 'coredns kube-proxy',
    'show-join-command': '',
  },
  JoinConfiguration: {
    preflight: '',
    'control-plane-prepare': 'download-certs certs kubeconfig control-plane',
    'check-etcd': '',
    'kubelet-start': '',
    'etcd-join': '',
    'kubelet-wait-bootstrap': '',
    'control-plane-join': 'etcd update-status mark-control-plane',
    'wait-control-plane': '',
  },
};

function phasesOf(kind: string): Check {
  const names = Object.entries(PHASES[kind]).flatMap(([phase, below]) => [
    phase,
    ...(below ? ['all', ...below.split(' ')] : []).map((name) => `${phase}/${name}`),
  ]);
  return causing('kubeadm stops before its first phase', each(oneOf(...names)));
}

const NODE_LATER = {
  nodeRegistration: fields({
    ignorePreflightErrors: causing('kubeadm stops before its first phase', IGNORED_CHECKS),
    taints: causing(
      'the API server refuses the node',
      each(fields({ 'key!': LABEL_KEY, value: LABEL_VALUE, 'effect!': TAINT_EFFECT })),
    ),
  }),
};
const IMAGE = {
  imageTag: causing(
    'the image cannot be pulled',
    orEmpty(matching(/^\w[\w.-]{0,127}(@sha256:[\da-f]{64})?$/, 'a tag such as 3.5.21-0')),
  ),
};
const VALIDITY = causing(
  'the certificates have expired as they are issued',
  duration('of 0s or more', (seconds) => seconds >= 0),
);
const HASH = matching(
  /^sha256:[\da-f]{64}$/i,
  '"sha256:" and the 64 hexadecimal digits that "kubeadm token create --print-join-command" shows',
);

const LATER: Record<string, Check> = {
  InitConfiguration: fields({ ...NODE_LATER, skipPhases: phasesOf('InitConfiguration') }),
  JoinConfiguration: fields({
    ...NODE_LATER,
    skipPhases: phasesOf('JoinConfiguration'),
    discovery: causing(
      'the node cannot join',
      fields({
        bootstrapToken: fields({
          caCertHashes: each(HASH),
          apiServerEndpoint: format('a host and a port with no scheme', (text) =>
            isPort(splitHostPort(text)?.port ?? '1'),
          ),
        }),
      }),
    ),
  }),
  ClusterConfiguration: fields({
    caCertificateValidityPeriod: VALIDITY,
    certificateValidityPeriod: VALIDITY,
    dns: fields(IMAGE),
    etcd: fields({ local: fields(IMAGE) }),
  }),
};

/** Values that pass `kubeadm config validate`, and fail once kubeadm uses them. */
export const checkLaterKubeadmValues: Rule['check'] = (cluster, report) => {
  const scope = new Scope(cluster, report, 'kubeadm fails');
  for (const document of cluster.configs.filter(({ kind }) => Object.hasOwn(LATER, kind))) {
    LATER[document.kind](document, scope);
  }
};
