// Patches for kubeadm's etcd pod. test/real gives the same ones to kubeadm.

export interface PatchCase {
  readonly name: string;
  readonly patch: object;
}

const etcd = (container: object, pod: object = {}) => ({
  spec: { containers: [{ name: 'etcd', ...container }], ...pod },
});
const operation = (op: string, path: string, value?: unknown) => [{ op, path, value }];
const MOUNT = { volumeMounts: [{ name: 'a', mountPath: '/a' }] };
const VOLUME = { volumes: [{ name: 'a', hostPath: { path: '/a' } }] };
const CONTAINER = '/spec/containers/0';

export const SOUND_PATCHES: PatchCase[] = [
  {
    name: 'etcd.yaml',
    patch: etcd({ args: ['--quota-backend-bytes=4294967296'], ...MOUNT }, VOLUME),
  },
  { name: 'etcd.yaml', patch: etcd({ name: 'sidecar', image: 'busybox' }) },
  { name: 'etcd+merge.yaml', patch: { metadata: { labels: { a: 'b' } } } },
  {
    name: 'etcd0+json.yaml',
    patch: operation('add', `${CONTAINER}/command/1`, '--log-level=warn'),
  },
  { name: 'etcd+json.yaml', patch: operation('add', `${CONTAINER}/resources/requests/cpu`, '1') },
  { name: 'etcd+json.yaml', patch: operation('remove', `${CONTAINER}/startupProbe`) },
];

const invalid = (name: string, patch: object, finding: RegExp) => ({
  rule: 'invalid-patch',
  name,
  patch,
  finding,
});
const breaks = (name: string, patch: object, finding: RegExp) => ({
  rule: 'patch-breaks-pod',
  name,
  patch,
  finding,
});

/** kubeadm stops at those of `invalid-patch`, and applies the others. */
export const BROKEN_PATCHES: (PatchCase & { rule: string; finding: RegExp })[] = [
  invalid('etcd+patch.yaml', etcd({}), /no known type/),
  invalid('etcd.yaml', operation('add', '/spec/priority', 1), /strategic patch by its name/),
  invalid('etcd+json.yaml', etcd({}), /no list of operations/),
  invalid('etcd+json.yaml', operation('append', '/spec/priority', 1), /known op/),
  invalid(
    'etcd+json.yaml',
    operation('add', `${CONTAINER}/args/-`, '--log-level=warn'),
    /^error.*"args"/,
  ),
  invalid(
    'etcd+json.yaml',
    operation('add', `${CONTAINER}/env/-`, { name: 'A' }),
    /^warning.*"env"/,
  ),
  invalid('etcd+json.yaml', operation('add', `${CONTAINER}/resources/limits/cpu`, '1'), /"limits"/),
  invalid('etcd+json.yaml', operation('remove', '/spec/containers/1'), /"1"/),
  invalid('etcd.yaml', { spec: { containers: [{ resources: {} }] } }, /has no name/),
  breaks('etcd+merge.yaml', etcd({ args: ['--log-level=warn'] }), /replaces the containers/),
  breaks('etcd.yaml', etcd({ name: 'etc' }), /new container with no image/),
  breaks('etcd.yaml', etcd({ command: ['etcd'] }), /^error.*--data-dir among them/),
  breaks(
    'etcd+json.yaml',
    operation('replace', `${CONTAINER}/command`, ['/wrap']),
    /^warning.*command/,
  ),
  breaks('etcd.yaml', etcd(MOUNT), /volumeMounts\[a\].* no volume a/),
  breaks('etcd+merge.yaml', { spec: VOLUME }, /spec.volumes: .* no volume etcd-data/),
  breaks('etcd.yaml', etcd({}).spec, /^warning.* no field containers/),
];
