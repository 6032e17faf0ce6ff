import { FieldType, ScalarType } from '../../../src/upstream/schema';
import { schemaOf } from '../../../src/upstream/tables';

const SCALARS: Record<ScalarType, unknown> = {
  string: 'text',
  bool: true,
  int32: 1,
  int64: 1,
  uint16: 1,
  uint32: 1,
  uint64: 1,
  float: 0.5,
  duration: '1m0s',
  durationOrNanoseconds: '5s',
  quantity: '1',
  time: '2030-01-01T00:00:00Z',
  intOrString: 1,
};

const TOKEN = 'abcdef.0123456789abcdef';
const IMAGE_TAG = '3.5.16-0';

/** For the fields whose content kubeadm looks at. */
const VALID: [field: RegExp, value: unknown][] = [
  [/^(token|tlsBootstrapToken)$/, TOKEN],
  [/^usages$/, ['signing', 'authentication']],
  [/^groups$/, ['system:bootstrappers:text']],
  [/^certificateKey$/, 'ab'.repeat(32)],
  [/^caCertHashes$/, [`sha256:${'ab'.repeat(32)}`]],
  [/^criSocket$/, 'unix:///run/containerd/containerd.sock'],
  [/^imagePullPolicy$/, 'Never'],
  [/^advertiseAddress$/, '10.0.0.11'],
  [/^(apiServerEndpoint|controlPlaneEndpoint)$/, '10.0.0.10:6443'],
  [/^(endpoints|httpEndpoints)$/, ['https://10.0.0.21:2379']],
  [/^podSubnet$/, '10.244.0.0/16'],
  [/^serviceSubnet$/, '10.96.0.0/12'],
  [/^encryptionAlgorithm$/, 'RSA-2048'],
  [/^imageTag$/, IMAGE_TAG],
  [/^unmountFlags$/, ['MNT_DETACH']],
  [/^featureGates$/, { RootlessControlPlane: false }],
  [/^caCertPath$/, '/etc/kubernetes/pki/ca.crt'],
  [/^kubeConfigPath$/, '/dev/null'],
  [/(Dir|File|Path)$/, '/text'],
];

/** Fields that exclude one another. One document has the first of each, another the second. */
const ALTERNATIVES = [
  ['local', 'external'],
  ['bootstrapToken', 'file'],
  // kubeadm fills in a `ttl` and then refuses it beside `expires`, which so can never be set.
  ['expires', 'expires'],
];

/** Two documents that between them set every field of a kind. */
export function populated(apiVersion: string, kind: string, version: string): any[] {
  const schema = schemaOf(apiVersion, kind, Number(version.split('.')[1]));
  if (!schema) {
    return [];
  }
  return [0, 1].map((dropped) => {
    const fill = (type: FieldType, name: string): unknown => {
      const valid = name === 'kubernetesVersion' ? `v${version}` : validFor(name, type);
      if (valid !== undefined) {
        return valid;
      } else if (typeof type === 'string') {
        return SCALARS[type];
      } else if ('list' in type) {
        return [fill(type.list, '')];
      } else if ('map' in type) {
        return { text: fill(type.map, '') };
      }
      const fields = Object.entries(type.fields)
        .filter(([key]) => !ALTERNATIVES.some((pair) => pair[dropped] === key))
        .map(([key, inner]) => [key, fill(inner, key)]);
      return Object.fromEntries(fields);
    };
    return { ...(fill(schema, '') as object), apiVersion, kind };
  });
}

function validFor(name: string, type: FieldType): unknown {
  const value = VALID.find(([field]) => field.test(name))?.[1];
  return (typeof value === 'string') === (type === 'string') ? value : undefined;
}
