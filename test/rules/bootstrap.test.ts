import { Data } from '../../src/core/data';
import { toYaml } from '../../src/core/yaml';
import {
  cloudController,
  cni,
  dist,
  EXTERNAL,
  KUBEADM_FILE,
  object,
  proxyDaemonSet,
  withoutTokens,
} from './manifests';
import { cluster, init, join, proxy, testRules, warnedBy } from './support';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const UNINITIALIZED = 'node.cloudprovider.kubernetes.io/uninitialized';
const NOT_READY = 'node.kubernetes.io/not-ready';
const NO_PROXY = { skipPhases: ['addon/kube-proxy'] };
const FIRST = `hosts/cp-1/${KUBEADM_FILE}`;

const tolerating = (...keys: string[]) => ({
  tolerations: keys.map((key) => ({ key, operator: 'Exists' })),
});
const inCloud = (...objects: Data[]) =>
  dist({
    [FIRST]: [init({ nodeRegistration: EXTERNAL, ...NO_PROXY }), cluster()],
    'manifests/a.yaml': objects,
  });
const cilium = (values: Data, first: Data = NO_PROXY) =>
  dist({
    [FIRST]: [init(first), cluster()],
    'helm/cilium.values.yaml': [
      { ipam: { mode: 'kubernetes' }, kubeProxyReplacement: true, ...values },
    ],
  });
const tainted = (key: string) => [
  init({ nodeRegistration: { taints: [{ key, effect: 'NoSchedule' }] } }),
];
const API = { k8sServiceHost: 'api.example.com', k8sServicePort: 6443 };

function proxyDialing(server: string): Data[] {
  const data = {
    config: toYaml(proxy({ clientConnection: { kubeconfig: '/etc/proxy/kubeconfig' } })),
    kubeconfig: toYaml({ clusters: [{ cluster: { server } }] }),
  };
  const container = {
    env: [],
    args: ['--config=/etc/proxy/config'],
    volumeMounts: [{ name: 'c', mountPath: '/etc/proxy' }],
  };
  return [
    object('ConfigMap', 'proxy', { data }),
    proxyDaemonSet(container, { volumes: [{ name: 'c', configMap: { name: 'proxy' } }] }),
  ];
}

const argoCd = (values: object, more = {}) => {
  const chart = { repository: 'https://example.com', chart: 'argo-cd', version: '1.0.0' };
  const release = {
    ...chart,
    name: 'argocd',
    namespace: 'argocd',
    valuesFile: 'helm/a.values.yaml',
  };
  return dist(
    {
      [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), cluster()],
      [release.valuesFile]: [values],
      ...more,
    },
    { helmReleases: [release] },
  );
};

testRules({
  'bootstrap-deadlock': {
    fails: [
      [
        inCloud(cloudController({}, { dnsPolicy: 'ClusterFirstWithHostNet' })),
        /dnsPolicy: .*Deployment ccm -> CoreDNS -> Deployment ccm.*Set dnsPolicy: Default/,
        'service-proxy',
      ],
      [
        inCloud(cloudController({}, tolerating(CONTROL_PLANE))),
        /ccm waits for itself/,
        'service-proxy',
      ],
      [
        inCloud(
          cloudController({}, { hostNetwork: false }),
          cni({}, tolerating(CONTROL_PLANE, NOT_READY)),
        ),
        /^[^\n]*ccm -> DaemonSet cni -> Deployment ccm[^\n]*$/,
        'service-proxy',
      ],
      [
        inCloud(
          cloudController({}, tolerating(CONTROL_PLANE, UNINITIALIZED)),
          cni({ env: [] }),
          proxyDaemonSet({}, tolerating(CONTROL_PLANE, NOT_READY)),
        ),
        /ccm -> DaemonSet cni -> DaemonSet kube-proxy -> Deployment ccm/,
      ],
      [
        inCloud(...proxyDialing('https://10.96.0.1')),
        /server: .*kube-proxy waits for itself/,
        'external-cloud-provider',
      ],
      [
        inCloud(...proxyDialing('https://kubernetes.default.svc')),
        /kube-proxy waits for itself/,
        'external-cloud-provider',
      ],
      [cilium({}), /k8sServiceHost: .*Cilium waits for itself/],
    ],
    passes: [
      inCloud(
        cloudController({ env: [] }, { hostNetwork: false }),
        cni({ env: [] }),
        ...proxyDialing('https://api.example.com:6443'),
      ),
      warnedBy(
        inCloud(cloudController(), cni({}, tolerating(CONTROL_PLANE, NOT_READY))),
        'service-proxy',
      ),
      dist({ 'manifests/a.yaml': [cni({ env: [] }, tolerating(CONTROL_PLANE, NOT_READY))] }),
      cilium(API),
    ],
  },
  'argo-cd-unschedulable': {
    fails: [[argoCd({}), /^warning.*fits no node.*control-plane/]],
    passes: [
      argoCd({ global: { tolerations: [{ operator: 'Exists' }] } }),
      argoCd({}, { [`hosts/w/${KUBEADM_FILE}`]: [join()] }),
    ],
  },
  'bootstrap-unschedulable': {
    fails: [
      [tainted('node-role.kubernetes.io/master'), /^warning.*CoreDNS/],
      [
        inCloud(cloudController({}, tolerating(UNINITIALIZED, NOT_READY))),
        /does not tolerate node-role/,
        'service-proxy',
      ],
      [
        inCloud(cloudController({}, { nodeSelector: { 'node-role.kubernetes.io/master': '' } })),
        /no node has/,
        'service-proxy',
      ],
    ],
    passes: [
      warnedBy(
        {
          ...inCloud(cloudController({}, tolerating(UNINITIALIZED, NOT_READY))),
          [`hosts/w/${KUBEADM_FILE}`]: withoutTokens([join({ nodeRegistration: EXTERNAL })]),
        },
        'service-proxy',
      ),
    ],
  },
  'external-cloud-provider': {
    fails: [
      [tainted(UNINITIALIZED), /only a cloud controller removes it/],
      [
        [init({ nodeRegistration: EXTERNAL }), join()],
        /kubelet of worker-1 .* Unless the host does/,
      ],
      [dist({ 'manifests/a.yaml': [cloudController()] }), /cp-1 lacks/],
      [inCloud(cni()), /no cloud controller/, 'service-proxy'],
    ],
    passes: [
      [init({ nodeRegistration: EXTERNAL }), join({ nodeRegistration: EXTERNAL })],
      warnedBy(inCloud(cloudController()), 'service-proxy'),
    ],
  },
  'service-proxy': {
    fails: [
      [
        dist({ 'manifests/a.yaml': [proxyDaemonSet()] }),
        /^error.*kubeadm will install/,
        'kubeadm-owned-object',
      ],
      [cilium(API, {}), /^warning.*runs too/],
      [inCloud(cni()), /^warning.*no Service will work/, 'external-cloud-provider'],
      [[object('ConfigMap', 'kube-proxy', { data: { other: '' } })], /^warning.*aborts/],
    ],
    passes: [
      warnedBy(inCloud(proxyDaemonSet()), 'external-cloud-provider'),
      cilium(API),
      [init(NO_PROXY), cluster()],
    ],
  },
});
