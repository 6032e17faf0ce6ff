import { RULES } from '../../src/rules/catalog';
import { runRules } from '../../src/rules/engine';
import { args, cluster, groupOf, init, join, kubelet, proxy, testRules, warnedBy } from './support';

const V1BETA3 = { apiVersion: 'kubeadm.k8s.io/v1beta3' };
const V1BETA2 = { apiVersion: 'kubeadm.k8s.io/v1beta2', kubernetesVersion: 'v1.21.0' };
const on = (kubernetesVersion: string) => cluster({ kubernetesVersion });
const scheduler = (version: string) => ({
  apiVersion: `kubescheduler.config.k8s.io/${version}`,
  kind: 'KubeSchedulerConfiguration',
});
const withPatch = (name: string, patch: object) => ({
  'kubeadm.yaml': [init({ patches: { directory: '/etc/kubernetes/patches' } }), cluster()],
  [`patches/${name}`]: [patch],
});

testRules({
  'api-version': {
    fails: [
      [[on('v1.30.3')], /^error.*1\.30 does not read.*Use kubeadm.k8s.io\/v1beta3/],
      [
        [cluster({ ...V1BETA3, kubernetesVersion: 'v1.37.0' })],
        /^error.*Use kubeadm.k8s.io\/v1beta4/,
      ],
      [[cluster({ ...V1BETA2, kubernetesVersion: 'v1.28.0' })], /^error.*v1beta2/],
      [[cluster({ ...V1BETA2, kubernetesVersion: null })], /^warning.*No kubeadm from 1.27/],
      [[cluster({ kind: 'ClusterConfig' })], /^error.*no kind "ClusterConfig"/],
      [[init({ kind: 'InitConfigration' })], /Did you mean InitConfiguration/],
      [[cluster(), kubelet({ apiVersion: 'kubeadm.k8s.io/v1beta4' })], /kubelet.config.k8s.io/],
      [[cluster(), kubelet({ apiVersion: 'kubelet.config.k8s.io/v1' })], /^error/],
      [
        [cluster(), scheduler('v1beta3')],
        /^error.*kubescheduler.config.k8s.io\/v1\./,
        'invalid-config-file',
      ],
    ],
    passes: [
      [cluster(V1BETA3)],
      [cluster(V1BETA2)],
      warnedBy([on('v1.40.0')], 'newer-version'),
      [cluster(), scheduler('v1')],
    ],
  },
  'unknown-field': {
    fails: [
      [[cluster({ apiServer: { certSans: [] } })], /^error.*Did you mean certSANs\?/],
      [[cluster({ networking: { podSubent: '' } })], /Did you mean podSubnet\?/],
      [[cluster({ certSANs: [] })], /Did you mean apiServer.certSANs\?/],
      [[cluster({ maxPods: 1 })], /maxPods of the KubeletConfiguration/],
      [[join({ localAPIEndpoint: {} })], /controlPlane.localAPIEndpoint/],
      [[cluster({ apiServer: { timeoutForControlPlane: '4m' } })], /In v1beta4 it is timeouts/],
      [[cluster({ ...V1BETA3, proxy: {} })], /Only v1beta4/],
      [[cluster({ ...V1BETA2, podSubnet: '' })], /^error.*networking.podSubnet/],
      [
        [cluster({ ...V1BETA3, kubernetesVersion: '1.28.0' }), proxy({ nftables: {} })],
        /comes with 1.29/,
      ],
      [[on('1.37.0'), kubelet({ brandNew: 1 })], /^warning.*partial/],
      [[kubelet({ maxPod: 1 })], /^error.*Did you mean maxPods/],
      [withPatch('kubeletconfiguration.yaml', { maxPod: 1 }), /maxPod: /],
      [
        withPatch('kubeletconfiguration+json.yaml', [{ op: 'add', path: '/maxPod', value: 1 }]),
        /maxPod: /,
      ],
    ],
    passes: [
      [cluster({ ...V1BETA2, dns: { type: 'CoreDNS' } }), kubelet({ longGone: true })],
      warnedBy([on('1.40.0'), kubelet({ brandNew: 1 })], 'newer-version'),
      withPatch('kubeletconfiguration.yaml', { maxPods: 50, $patch: 'merge' }),
    ],
  },
  'wrong-type': {
    fails: [
      [[cluster({ apiServer: { extraArgs: { v: '2' } } })], /must be a list.*config migrate/],
      [[cluster({ ...V1BETA3, scheduler: { extraArgs: args({ v: '2' }) } })], /must be a mapping/],
      [
        [cluster({ scheduler: { extraArgs: [{ name: 'v', value: 2 }] } })],
        /\[v\].value.*in quotes/,
      ],
      [[kubelet({ failSwapOn: 'false' })], /Remove the quotes/],
      [[kubelet({ maxPods: 2 ** 31 })], /is 2147483648 but must be a whole number/],
      [[kubelet({ maxPods: 1.5 })], /whole number/, 'invalid-value'],
      [[kubelet({ syncFrequency: 60 })], /duration with a unit/],
      [[kubelet({ clusterDNS: '10.96.0.10' })], /Put "- " before/],
    ],
    passes: [
      [init({ skipPhases: null }), cluster({ dns: {}, etcd: null }), kubelet({ maxPods: 20 })],
    ],
  },
});

test("a scheduler's misspelt field is reported, and not also said to be unchecked", () => {
  const config = {
    apiVersion: 'kubescheduler.config.k8s.io/v1',
    kind: 'KubeSchedulerConfiguration',
    paralelism: 4,
  };
  const { findings, unchecked } = runRules(RULES, [groupOf([cluster(), config])]);
  expect(findings.map(({ field }) => field)).toContain('paralelism');
  expect(unchecked).toEqual([]);
});
