// Random options and patches, with values on both sides of what the real programs allow.
import { JsonPatch } from 'cdk8s';
import { Cluster, ClusterProps, Flannel, HetznerCloud } from '../../../src';
import { Dice } from '../differential/values';

export interface Draw {
  readonly props?: Partial<ClusterProps>;
  /** For the cloud controller's Deployment, or else for kube-proxy's DaemonSet. */
  readonly patch?: {
    readonly ofController?: boolean;
    readonly path: string;
    readonly value: unknown;
  };
}

const long = (length: number) => 'a'.repeat(length);
const NAMES = ['a', 'a-1', '1a', 'a.b', long(63), long(64), 'A', 'a_b', 'a-'];
const KEYS = [
  'a',
  'A_b',
  'example.com/a',
  long(63),
  'Example.com/a',
  long(64),
  'a b',
  'a/b/c',
  '/a',
];
const VALUES = ['', 'a', 'A_b.c', long(63), long(64), 'a b', '-a'];
const EFFECTS = ['NoSchedule', 'NoSchedule', 'NoExecute', 'NoExecute', 'noSchedule'];
const RESOURCES = [
  'cpu',
  'memory',
  'memory',
  'ephemeral-storage',
  'example.com/gpu',
  'hugepages-2Mi',
  'mem',
  'storage',
];
const AMOUNTS = ['0', '500m', '1', '1000m', '3Mi', '4Mi', '1G', '1Gi'];
const SHARES = [0, 1, 2, -1, '0%', '10%', '100%', '101%', '1'];
const PORTS = [1, 8080, 65535, 65536, 0];
const POD = '/spec/template/spec';
const CONTAINER = `${POD}/containers/0`;

/** One maker for each thing that can be drawn. */
function makersOf(dice: Dice): (() => any)[] {
  const pick = <T>(items: readonly T[]) => dice.pick(items);
  /** The lists begin with their valid values. Most parts must be valid for one slip to show. */
  const near = <T>(items: readonly T[]) => pick(dice.chance(0.6) ? items.slice(0, 3) : items);
  const maybe = <T>(value: T) => (dice.chance(0.5) ? value : undefined);
  const labels = () => ({ [near(KEYS)]: near(VALUES) });
  const resources = () => {
    const name = pick(RESOURCES);
    return { requests: { [name]: pick(AMOUNTS) }, limits: maybe({ [name]: pick(AMOUNTS) }) };
  };
  const toleration = () => ({
    key: maybe(near(KEYS)),
    operator: near(['Exists', 'Equal', undefined, 'In']),
    value: maybe(near(VALUES)),
    effect: maybe(near(EFFECTS)),
    tolerationSeconds: pick([undefined, undefined, 30]),
  });
  const taint = () => ({
    key: near(['a', 'a', ...KEYS]),
    value: maybe(near(VALUES)),
    effect: near(EFFECTS),
  });
  const volume = () => ({
    name: near(['own', 'own', 'lib-modules', ...NAMES]),
    hostPath: near(['/srv', '/srv', '/lib/modules', '/srv/../a']),
  });
  const worker = (changes: object) => ({
    props: { workers: [{ name: 'w', address: '10.0.0.31', ...changes }] },
  });
  const proxy = (kubeProxy: object) => ({ props: { kubeProxy } });
  const controller = (cloudControllerManager: object) => ({
    props: { cloud: new HetznerCloud(), cloudControllerManager },
  });
  const kubeadm = (options: object) => ({
    props: { initialized: dice.chance(0.5), kubeadm: options },
  });
  const patch = (path: string, value: unknown) => ({ patch: { path, value } });
  const rollingUpdate = () => ({
    maxUnavailable: maybe(pick(SHARES)),
    maxSurge: maybe(pick(SHARES)),
  });

  return [
    () => proxy(resources()),
    () => proxy({ podAnnotations: labels() }),
    () => proxy({ [pick(['labels', 'podLabels', 'selector'])]: labels() }),
    () => proxy({ selector: { a: 'b' }, podLabels: { a: pick(['b', 'c']) } }),
    () => proxy({ tolerations: [{ operator: 'Exists' }, toleration()] }),
    () => proxy({ maxUnavailable: `${pick(SHARES)}` }),
    () => proxy({ extraVolumes: [volume()] }),
    () => proxy({ configMapName: pick(NAMES) }),
    () => controller(resources()),
    () => controller({ extraTolerations: [toleration()] }),
    () => controller({ workloadName: pick(NAMES), selector: maybe(labels()) }),
    () => ({ props: { dns: { ...resources(), configMapName: maybe(pick(NAMES)) } } }),
    () => ({ props: { cni: new Flannel({ selector: labels() }) } }),
    () => worker({ name: pick(NAMES), labels: maybe(labels()) }),
    () => worker({ name: pick([long(63), long(64), `${long(40)}.${long(40)}`]) }),
    () => worker({ taints: [taint(), taint()] }),
    () => kubeadm({ tokenTtl: pick(['0', '90m', '1h30m', '1d', '24', '-1h']) }),
    () => kubeadm({ imagePullPolicy: pick(['Always', 'Never', 'always']) }),
    () => ({
      props: {
        initialized: dice.chance(0.5),
        apiServer: { certSans: [pick([...NAMES, '*.a.b', '10.0.0.1'])] },
      },
    }),
    () => ({ props: { dnsDomain: pick(NAMES) } }),
    () => ({
      props: {
        initialized: true,
        clusterConfig: { certificateValidityPeriod: pick(['8760h', '1y']) },
      },
    }),
    () =>
      patch(`${CONTAINER}/ports`, [
        {
          name: maybe(near(NAMES)),
          containerPort: near(PORTS),
          hostPort: maybe(near(PORTS)),
          protocol: maybe(near(['TCP', 'UDP', 'SCTP', 'tcp'])),
        },
      ]),
    () =>
      patch(`${CONTAINER}/env/-`, {
        name: near(['A', 'a.b', '1 a', 'a=b', '']),
        value: near(['', 'a', '1', 1, true]),
      }),
    () =>
      patch(`${CONTAINER}/volumeMounts/-`, {
        name: pick(['lib-modules', 'lib-modules', 'none']),
        mountPath: near(['/a', '/b', 'c', '/lib/modules']),
        subPath: maybe(near(['a', 'a/b', 'a..b', '../a', '/a'])),
      }),
    () =>
      patch(`${CONTAINER}/${pick(['liveness', 'readiness'])}Probe`, {
        httpGet: { port: near([...PORTS, 'http', '80']) },
        successThreshold: maybe(pick([1, 2])),
        periodSeconds: maybe(near([0, 1, 5, -1])),
      }),
    () =>
      patch(`${POD}/containers/-`, {
        name: near([...NAMES, 'kube-proxy']),
        image: near(['a', 'a', 'a:1', undefined]),
      }),
    () =>
      patch(
        `${POD}/${pick(['dnsPolicy', 'restartPolicy'])}`,
        pick(['Default', 'None', 'Always', 'Never']),
      ),
    () =>
      patch(`${POD}/affinity`, {
        nodeAffinity: {
          preferredDuringSchedulingIgnoredDuringExecution: [
            {
              weight: near([1, 50, 100, 101, 0]),
              preference: {
                matchExpressions: [
                  {
                    key: near(KEYS),
                    operator: near(['In', 'NotIn', 'Exists', 'Equal']),
                    values: maybe(['a']),
                  },
                ],
              },
            },
          ],
        },
      }),
    () =>
      patch('/spec/selector/matchExpressions', [
        {
          key: pick(['k8s-app', 'a']),
          operator: pick(['In', 'NotIn', 'Exists', 'DoesNotExist']),
          values: maybe([pick(['kube-proxy', 'a'])]),
        },
      ]),
    () =>
      patch('/spec/updateStrategy', {
        type: near(['RollingUpdate', undefined, 'OnDelete', 'Recreate']),
        rollingUpdate: rollingUpdate(),
      }),
    () => ({
      ...controller({}),
      patch: {
        ofController: true,
        path: '/spec/strategy',
        value: {
          type: near(['RollingUpdate', undefined, 'Recreate', 'OnDelete']),
          rollingUpdate: maybe(rollingUpdate()),
        },
      },
    }),
  ];
}

/** Each maker is used once in every round. */
export function draws(seed: number, rounds: number): Draw[] {
  const makers = makersOf(new Dice(seed));
  return Array.from({ length: rounds }).flatMap(() => makers.map((make) => make()));
}

export function applyPatch(cluster: Cluster, { patch }: Draw): void {
  const target = patch?.ofController
    ? cluster.cloudControllerManager?.workload
    : cluster.kubeProxy?.daemonSet;
  if (patch) {
    target!.addJsonPatch(JsonPatch.add(patch.path, JSON.parse(JSON.stringify(patch.value))));
  }
}
