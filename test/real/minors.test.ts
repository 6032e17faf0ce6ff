import { TESTED_VERSIONS } from '../../projenrc/programs/install';
import { runIsolated } from '../../projenrc/programs/isolated';
import { parseVersion } from '../../src/core/version';
import { toYaml } from '../../src/core/yaml';
import { defaultEtcdTag } from '../../src/upstream/images';
import { entryFrom, factsOf } from '../../src/upstream/minors';
import { featureGatesOf } from '../../src/upstream/tables';
import { kubeadmObjection, kubeProxyObjection, programOf } from '../support/oracles';

describe.each(TESTED_VERSIONS)('the facts of %s', (text) => {
  const version = parseVersion(text)!;
  const facts = factsOf(version);
  const kubeadm = (...args: string[]) => runIsolated(programOf(text, 'kubeadm'), args).stdout;
  const clusterConfig = (api: string, fields: object = {}) =>
    toYaml(
      {
        apiVersion: `kubeadm.k8s.io/${api}`,
        kind: 'InitConfiguration',
        localAPIEndpoint: { advertiseAddress: '10.0.0.11' },
        nodeRegistration: { name: 'cp-1', criSocket: 'unix:///nonexistent' },
      },
      {
        apiVersion: `kubeadm.k8s.io/${api}`,
        kind: 'ClusterConfiguration',
        kubernetesVersion: text,
        ...fields,
      },
    );

  test('name the images that kubeadm lists', () => {
    const images = kubeadm('config', 'images', 'list', `--kubernetes-version=${text}`);
    expect(images.split('\n')).toEqual(
      expect.arrayContaining([
        `registry.k8s.io/etcd:${defaultEtcdTag(version)}`,
        `registry.k8s.io/coredns/coredns:${entryFrom(facts.coreDnsTags, version.patch)}`,
        `registry.k8s.io/pause:${facts.pauseTag}`,
      ]),
    );
  });

  test('name the config APIs that kubeadm writes and reads', () => {
    expect(kubeadm('config', 'print', 'init-defaults')).toContain(`k8s.io/${facts.kubeadmApi}\n`);
    const read = ['v1beta2', 'v1beta3', 'v1beta4'].filter(
      (api) => kubeadmObjection(text, clusterConfig(api)) === '',
    );
    expect(read).toEqual(facts.readableKubeadmApis);
  });

  test('say whether nftables needs its gate', () => {
    const gate = featureGatesOf('kube-proxy', version.minor).get('NFTablesProxyMode');
    const config = toYaml({
      apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
      kind: 'KubeProxyConfiguration',
      mode: 'nftables',
    });
    expect(kubeProxyObjection(text, config) ? 'gated' : 'available').toBe(facts.nftablesProxy);
    expect(gate?.default).toBe(facts.nftablesProxy === 'available');
  });

  test("leave kubeadm's own gates unlocked", () => {
    const gates = featureGatesOf('kubeadm', version.minor);
    const flipped = Object.fromEntries(
      gates.names.map((name) => [name, !gates.get(name)!.default]),
    );
    const reportPerVersion = (featureGates: object) =>
      kubeadmObjection(text, clusterConfig(facts.kubeadmApi, { featureGates }));
    expect(reportPerVersion(flipped)).toBe('');
    expect(reportPerVersion({ Planted: true })).toContain('Planted');
  });
});
