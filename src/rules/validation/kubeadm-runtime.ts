// Values that pass `kubeadm config validate`, and fail once kubeadm uses them.
import { ClusterModel } from '../../model/cluster';
import { unique } from '../../core/collections';
import { splitHostPort } from '../../upstream/go';
import { KNOWN_MINORS } from '../../upstream/minors';
import { PATH_TYPES, VOLUME_PATH } from '../../upstream/mount';
import { PhasedKind, phaseNames } from '../../upstream/phases';
import { Report } from '../rule';
import {
  all,
  Check,
  CheckContext,
  each,
  fields,
  format,
  oneOf,
  orEmpty,
  withConsequence,
} from './check';
import {
  DELAY,
  DISTINCT_TAINTS,
  DNS_LABEL,
  isPort,
  LABEL_KEY,
  LABEL_VALUE,
  matching,
  NODE_NAME_LENGTH,
  NOT_EMPTY,
  TAINT_EFFECT,
  VARIABLE_NAME,
} from './formats';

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

function phasesOf(kind: PhasedKind): Check {
  return withConsequence('kubeadm stops before its first phase', (list, scope) => {
    const { minors } = scope.cluster;
    const names = (minors.length > 0 ? minors : KNOWN_MINORS).flatMap((at) => phaseNames(kind, at));
    each(oneOf(...unique(names)))(list, scope);
  });
}

const SOCKET_SCHEME = withConsequence(
  'kubeadm puts unix:// before it and finds no runtime',
  format(
    'a socket such as unix:///run/containerd/containerd.sock',
    (text) => !/^(?!unix:|npipe:)\w+:\/\//.test(text),
  ),
);
const NODE = {
  nodeRegistration: fields({
    name: withConsequence('the API server refuses the node', NODE_NAME_LENGTH),
    criSocket: SOCKET_SCHEME,
    ignorePreflightErrors: withConsequence('kubeadm stops before its first phase', IGNORED_CHECKS),
    taints: withConsequence(
      'the API server refuses the node',
      all(
        each(fields({ 'key!': LABEL_KEY, value: LABEL_VALUE, 'effect!': TAINT_EFFECT })),
        DISTINCT_TAINTS,
      ),
    ),
  }),
};
const IMAGE = {
  imageTag: withConsequence(
    'the image cannot be pulled',
    orEmpty(matching(/^\w[\w.-]{0,127}(@sha256:[\da-f]{64})?$/, 'a tag such as 3.6.11-0')),
  ),
};
const VALIDITY = withConsequence('the certificates have expired as they are issued', DELAY);
const HASH = matching(
  /^sha256:[\da-f]{64}$/i,
  '"sha256:" and the 64 hexadecimal digits that "kubeadm token create --print-join-command" shows',
);

const EXTRA_ENVS = withConsequence(
  'the kubelet refuses the static pod',
  each(fields({ 'name!': VARIABLE_NAME })),
);

/** Files that every host has, and that people mount into the control plane. */
const HOST_FILE = /^\/etc\/(localtime|timezone|hosts|resolv\.conf)$/;
const FILE_AS_FOLDER: Check = (volume, scope) => {
  const [path, type] = [volume.get('hostPath').string ?? '', volume.get('pathType')];
  if (HOST_FILE.test(path) && type.string?.startsWith('Directory')) {
    scope.fail(type, `${type.field} is ${type.string}, but ${path} is a file`, 'Use File.');
  }
};

const COMPONENT = fields({
  extraEnvs: EXTRA_ENVS,
  extraVolumes: withConsequence(
    'the kubelet refuses the static pod',
    each(
      fields(
        {
          'name!': DNS_LABEL,
          'hostPath!': matching(VOLUME_PATH, 'an absolute path with no ".."'),
          'mountPath!': NOT_EMPTY,
          pathType: orEmpty(oneOf(...PATH_TYPES)),
        },
        FILE_AS_FOLDER,
      ),
    ),
  ),
});

const BY_KIND: Record<string, Check> = {
  InitConfiguration: fields({ ...NODE, skipPhases: phasesOf('InitConfiguration') }),
  ResetConfiguration: fields({ criSocket: SOCKET_SCHEME }),
  JoinConfiguration: fields({
    ...NODE,
    skipPhases: phasesOf('JoinConfiguration'),
    discovery: withConsequence(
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
    apiServer: COMPONENT,
    controllerManager: COMPONENT,
    scheduler: COMPONENT,
    dns: fields(IMAGE),
    etcd: fields({ local: fields({ ...IMAGE, extraEnvs: EXTRA_ENVS }) }),
  }),
};

export function checkKubeadmRuntimeValues(cluster: ClusterModel, report: Report): void {
  const scope = new CheckContext(cluster, report, 'kubeadm fails');
  for (const document of cluster.configs.filter(({ kind }) => Object.hasOwn(BY_KIND, kind))) {
    BY_KIND[document.kind](document, scope);
  }
}
