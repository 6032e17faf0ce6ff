import { KNOWN_MINORS } from '../../src/upstream/minors';
import {
  admissionPluginsOf,
  etcdFeatureGatesOf,
  etcdFlagsOf,
  featureGatesOf,
  flagsOf,
  schemaOf,
} from '../../src/upstream/tables';

const V1BETA3 = 'kubeadm.k8s.io/v1beta3';
const V1BETA4 = 'kubeadm.k8s.io/v1beta4';
const KUBELET = 'kubelet.config.k8s.io/v1beta1';

test('a flag has a type, also where --help hides it or misnames the type', () => {
  expect(flagsOf('kube-apiserver', 34).get('request-timeout')).toBe('duration');
  expect(flagsOf('kube-apiserver', 34).get('apiserver-count')).toBe('int');
  expect(flagsOf('kubelet', 27).get('seccomp-default')).toBe('bool');
});

test('a name that a minor lacks says when it came or went', () => {
  expect(flagsOf('kube-apiserver', 32).removedIn('cloud-provider')).toBeUndefined();
  expect(flagsOf('kube-apiserver', 35).removedIn('cloud-provider')).toBe(33);
  expect(flagsOf('kube-apiserver', 27).addedIn('authentication-config')).toBe(29);
  expect(flagsOf('kube-apiserver', 27).removedIn('authentication-config')).toBeUndefined();
  expect(admissionPluginsOf(34).removedIn('SecurityContextDeny')).toBe(30);
});

test('only confirmed minors are complete, and a partial table still knows removals', () => {
  const minors = [26, ...KNOWN_MINORS, 39];
  expect(minors.filter((minor) => !flagsOf('kubelet', minor).complete)).toEqual([26, 37, 38, 39]);
  expect(flagsOf('kubelet', 38).removedIn('containerd')).toBe(37);
  expect(featureGatesOf('kubelet', 37).removedIn('SidecarContainers')).toBe(37);
  expect(featureGatesOf('kubelet', 37).names).toContain('RotateKubeletServerCertificate');
  expect(schemaOf(KUBELET, 'KubeletConfiguration', 38)?.complete).toBe(false);
});

test("1.37 and 1.38 have the gates of the minor before, with their changelogs' changes", () => {
  const gate = (minor: number, name: string) => featureGatesOf('kubelet', minor).get(name);
  const locks = (name: string) => [36, 37, 38].map((minor) => gate(minor, name)?.locked);
  expect(locks('HostnameOverride')).toEqual([false, true, true]);
  expect(locks('HPAGeneration')).toEqual([undefined, false, true]);
  expect(locks('DynamicResourceAllocation')).toEqual([true, true, undefined]);
  expect(gate(38, 'OpenAPIV2LazyBuild')?.default).toBe(true);
  expect(flagsOf('kubelet', 38).names).toEqual(flagsOf('kubelet', 37).names);
});

test('gates carry their lock, and belong to a program', () => {
  const locked = { default: true, locked: true };
  expect(featureGatesOf('kube-proxy', 33).get('NFTablesProxyMode')).toEqual(locked);
  expect(featureGatesOf('kube-controller-manager', 34).get('WatchListClient')?.default).toBe(true);
  expect(featureGatesOf('kubelet', 34).get('WatchListClient')?.default).toBe(false);
  expect(featureGatesOf('kubeadm', 32).names).toContain('EtcdLearnerMode');
  expect(featureGatesOf('kubeadm', 32).names).not.toContain('SidecarContainers');
  expect(featureGatesOf('kubelet', 32).names).not.toContain('EtcdLearnerMode');
});

test('etcd flags follow the minor and the patch', () => {
  expect(etcdFlagsOf({ minor: 5, patch: 7 }).get('tls-min-version')).toBeUndefined();
  expect(etcdFlagsOf({ minor: 5, patch: 8 }).get('tls-min-version')).toBe('string');
  expect(etcdFlagsOf({ minor: 7 }).removedIn('experimental-initial-corrupt-check')).toBe(7);
  expect(etcdFeatureGatesOf({ minor: 5 }).addedIn('InitialCorruptCheck')).toBe(6);
});

test('a schema exists only where kubeadm reads it, with the fields of that minor', () => {
  expect(schemaOf(V1BETA4, 'InitConfiguration', 30)).toBeUndefined();
  expect(schemaOf(V1BETA3, 'InitConfiguration', 37)).toBeUndefined();
  expect(schemaOf(V1BETA4, 'Networking', 34)).toBeUndefined();
  expect(schemaOf(V1BETA3, 'ClusterConfiguration', 27)?.fields.apiServer).toMatchObject({
    fields: { extraArgs: { map: 'string' }, certSANs: { list: 'string' } },
  });
  const field = (at: number) => schemaOf(KUBELET, 'KubeletConfiguration', at)?.fields.failCgroupV1;
  expect([field(30), field(31)]).toEqual([undefined, 'bool']);
});

test.each(['constructor', '__proto__', 'toString'])('%s is not a known name', (name) => {
  expect(flagsOf('kubelet', 34).get(name)).toBeUndefined();
  expect(featureGatesOf('kubelet', 34).removedIn(name)).toBeUndefined();
  expect(schemaOf(name, name, 34)).toBeUndefined();
  expect(schemaOf(V1BETA4, name, 34)).toBeUndefined();
  expect(schemaOf(V1BETA4, 'InitConfiguration', 34)?.fields[name]).toBeUndefined();
});
