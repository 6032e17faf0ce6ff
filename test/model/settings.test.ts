import { ClusterModel } from '../../src/model/cluster';
import { settingAcross } from '../../src/model/settings';
import { cluster, findingsOf, groupOf, init, kubelet, proxy } from '../rules/support';

const withFlags = (...flags: [string, string][]) =>
  init({ nodeRegistration: { kubeletExtraArgs: flags.map(([name, value]) => ({ name, value })) } });
const rulesOf = (...documents: object[]) => findingsOf(documents).map(({ rule }) => rule);

test.each<[string, object[], string[]]>([
  ['cluster-dns', [withFlags(['cluster-dns', 'a'], ['cluster-dns', 'b'])], ['a,b']],
  ['cluster-dns', [init(), kubelet({ clusterDNS: ['a', 'b'] })], ['a,b']],
  ['max-pods', [withFlags(['max-pods', '1'], ['max-pods', '2']), kubelet({ maxPods: 3 })], ['2']],
  ['max-pods', [init(), kubelet({ maxPods: 0 })], []],
  ['healthz-port', [init(), kubelet({ healthzPort: 0 })], ['0']],
])("the kubelet's %s in %j is %j", (flag, documents, expected) => {
  const model = new ClusterModel(groupOf([cluster(), ...documents]));
  expect(settingAcross(model, 'kubelet', flag).map(({ text }) => text)).toEqual(expected);
});

test('a repeated flag is judged as its comma form is', () => {
  const repeated = withFlags(['cluster-dns', '10.200.0.10'], ['cluster-dns', '10.96.0.10']);
  const joined = withFlags(['cluster-dns', '10.200.0.10,10.96.0.10']);
  expect(rulesOf(joined, cluster())).toEqual(['cluster-dns']);
  expect(rulesOf(repeated, cluster())).toEqual(['cluster-dns']);
});

test('a field of 0 is judged as its default is', () => {
  const small = cluster({
    controllerManager: { extraArgs: [{ name: 'node-cidr-mask-size', value: '26' }] },
  });
  expect(rulesOf(init(), small, kubelet(), proxy())).toEqual(['max-pods']);
  expect(rulesOf(init(), small, kubelet({ maxPods: 0 }), proxy())).toEqual(['max-pods']);
});
