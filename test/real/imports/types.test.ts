import * as fs from 'node:fs';
import * as path from 'node:path';
import ts from 'typescript';
import { NEWEST_TESTED_VERSION, TESTED_VERSIONS } from '../../../projenrc/programs/install';
import { scratchFolder } from '../../../projenrc/programs/isolated';
import { toYaml } from '../../../src/core/yaml';
import { factsOf } from '../../../src/upstream/minors';
import { kubeadmObjection } from '../../support/oracles';
import { populated } from './populated';

const V1BETA4 = 'kubeadm.k8s.io/v1beta4';
const KUBELET = 'kubelet.config.k8s.io/v1beta1';
const KUBE_PROXY = 'kubeproxy.config.k8s.io/v1alpha1';

/** The files that hold every field of every document that this kubeadm reads. */
function filesOf(version: string): any[][] {
  const { readableKubeadmApis } = factsOf({ minor: Number(version.split('.')[1]) });
  return readableKubeadmApis.flatMap((api) => {
    const of = (kind: string) =>
      populated(`kubeadm.k8s.io/${api}`, `${kind}Configuration`, version);
    const init = of('Init').map((document, index) => [
      document,
      of('Cluster')[index],
      populated(KUBELET, 'KubeletConfiguration', version)[index],
      populated(KUBE_PROXY, 'KubeProxyConfiguration', version)[index],
    ]);
    const others = [...of('Join'), ...of('Reset').slice(1), ...of('Upgrade').slice(1)];
    return [...init, ...others.map((document) => [document])];
  });
}

describe.each(TESTED_VERSIONS)('kubeadm %s', (version) => {
  test('accepts documents that set every field in the tables', () => {
    for (const documents of filesOf(version)) {
      expect(kubeadmObjection(version, toYaml(...documents))).toBe('');
    }
  });

  test.each([0, 1, 2, 3])('refuses document %i with one field more', (index) => {
    const [documents] = filesOf(version);
    documents[index].planted = true;
    expect(kubeadmObjection(version, toYaml(...documents))).toContain('unknown field');
  });

  test('refuses a field of another type', () => {
    const [documents] = filesOf(version);
    documents[2].maxPods = 'text';
    expect(kubeadmObjection(version, toYaml(...documents))).toContain('cannot unmarshal');
  });
});

test('the interfaces take those documents, and a typo is a compile error', () => {
  const roots = [
    ['kubeadm', V1BETA4, 'InitConfiguration'],
    ['kubeadm', V1BETA4, 'ClusterConfiguration'],
    ['kubeadm', V1BETA4, 'JoinConfiguration'],
    ['kubelet', KUBELET, 'KubeletConfiguration'],
    ['kubeproxy', KUBE_PROXY, 'KubeProxyConfiguration'],
  ];
  const statements = roots.flatMap(([module, apiVersion, kind]) =>
    populated(apiVersion, kind, NEWEST_TESTED_VERSION).map((document) => {
      const fields = JSON.stringify({ ...document, apiVersion: undefined, kind: undefined });
      return `(${fields}) satisfies types.${module}.${kind};`;
    }),
  );
  const folder = scratchFolder();
  try {
    const file = path.join(folder, 'documents.ts');
    const header = `import * as types from ${JSON.stringify(path.resolve('imports'))};`;
    const typo = '({ apiServer: { certSans: [] } }) satisfies types.kubeadm.ClusterConfiguration;';
    fs.writeFileSync(file, [header, ...statements, typo].join('\n'));
    const program = ts.createProgram([file], { strict: true, types: [], lib: ['lib.es5.d.ts'] });
    const errors = ts.getPreEmitDiagnostics(program, program.getSourceFile(file));
    expect(errors.map((error) => ts.flattenDiagnosticMessageText(error.messageText, ''))).toEqual([
      expect.stringContaining("'certSans' does not exist"),
    ]);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
});
