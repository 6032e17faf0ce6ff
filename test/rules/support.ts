import { Data, merge } from '../../src/core/data';
import { Finding } from '../../src/core/finding';
import { toYaml } from '../../src/core/yaml';
import { SourceGroup } from '../../src/model/read/source';
import { checkClusters } from '../../src/rules';
import { apartFromSupport } from '../support/findings';

/** One file's text, one file's documents, or a cluster's files by path. */
export type Input = string | object[] | { [path: string]: string | object[] };

/** One finding: a pattern for the summary of one by the rule under test, or the id of another rule. */
type Expected = RegExp | string;

/** Each case lists every finding that its input gets, from any rule. */
export interface RuleCases {
  /** The patterns come in the order of their findings. */
  readonly fails: [Input, RegExp, ...Expected[]][];
  /** These get no finding at all, unless `warnedBy` says so. */
  readonly passes: (Input | Warned)[];
}

class Warned {
  constructor(
    public readonly input: Input,
    public readonly rules: string[],
  ) {}
}

/** A passing case that gets one warning from each of these other rules. */
export function warnedBy(input: Input, ...rules: string[]): Warned {
  return new Warned(input, rules);
}

export const TOKEN = 'abcdef.0123456789abcdef';
const KUBEADM = 'kubeadm.k8s.io/v1beta4';

/** Makes valid documents of one kind, with changes merged in. `undefined` changes nothing. */
function documentOf(apiVersion: string, kind: string, defaults: Data = {}) {
  return (changes: Data = {}): Data => merge<Data>({ apiVersion, kind }, defaults, changes);
}

export const init = documentOf(KUBEADM, 'InitConfiguration', {
  localAPIEndpoint: { advertiseAddress: '192.0.2.10' },
  nodeRegistration: { name: 'cp-1' },
});
export const cluster = documentOf(KUBEADM, 'ClusterConfiguration', {
  kubernetesVersion: 'v1.34.3',
  controlPlaneEndpoint: 'api.example.com:6443',
  networking: { podSubnet: '10.244.0.0/16', serviceSubnet: '10.96.0.0/12' },
});
/** For tests that see every finding. */
export const supportedCluster = (changes: Data = {}) =>
  cluster({ kubernetesVersion: 'v1.36.7', ...changes });
export const join = documentOf(KUBEADM, 'JoinConfiguration', {
  discovery: {
    bootstrapToken: {
      apiServerEndpoint: 'api.example.com:6443',
      token: TOKEN,
      caCertHashes: [`sha256:${'0123456789abcdef'.repeat(4)}`],
    },
  },
  nodeRegistration: { name: 'worker-1' },
});
export const kubelet = documentOf('kubelet.config.k8s.io/v1beta1', 'KubeletConfiguration');
export const proxy = documentOf('kubeproxy.config.k8s.io/v1alpha1', 'KubeProxyConfiguration');

/** Flags in the list form of v1beta4. */
export function args(flags: Record<string, string>): Data[] {
  return Object.entries(flags).map(([name, value]) => ({ name, value }));
}

/** A `cluster.json`, which makes the other paths of an input count as the library's layout. */
export function record(changes: Data = {}): string {
  const empty = { waivers: [], certificates: {}, values: {}, hosts: {} };
  return JSON.stringify({ formatVersion: 1, name: 'test', ...empty, ...changes }, undefined, 2);
}

export function groupOf(input: Input, folder = 'test'): SourceGroup {
  const files = typeof input === 'string' || Array.isArray(input) ? { 'a.yaml': input } : input;
  return {
    folder,
    files: Object.entries(files).map(([path, content]) => ({
      path: `${folder}/${path}`,
      text: typeof content === 'string' ? content : toYaml(...content),
    })),
  };
}

export function findingsOf(input: Input): Finding[] {
  return apartFromSupport(checkClusters([groupOf(input)]));
}

export function summary({ severity, rule, field, message, remedy }: Finding): string {
  return `${severity} ${rule} ${field}: ${message} ${remedy}`;
}

/** Tests rules from a table, and fails unless each has a failing and a passing case. */
export function testRules(cases: Record<string, RuleCases>) {
  test('every rule has a failing and a passing case', () => {
    const covered = Object.keys(cases).filter(
      (id) => cases[id].fails.length > 0 && cases[id].passes.length > 0,
    );

    expect(covered).toEqual(Object.keys(cases));
  });
  describe.each(Object.keys(cases))('%s', (id) => {
    cases[id].fails.forEach(([input, ...expected]) =>
      test(`finds ${expected.join(', ')}`, () => {
        expectExactly(id, input, expected);
      }),
    );
    cases[id].passes.forEach((one, index) =>
      test(`passes case ${index}`, () => {
        const { input, rules } = one instanceof Warned ? one : warnedBy(one);
        const found = expectExactly(id, input, rules);
        expect(found.filter(({ severity }) => severity === 'error')).toEqual([]);
      }),
    );
  });
}

function expectExactly(id: string, input: Input, expected: Expected[]): Finding[] {
  const all = checkClusters([groupOf(input)]);
  const found = id === 'unsupported-version' ? all : apartFromSupport(all);
  const own = found.filter(({ rule }) => rule === id);
  const others = found.filter(({ rule }) => rule !== id);
  others.sort((a, b) => a.rule.localeCompare(b.rule));
  const patterns = expected.filter((one) => typeof one !== 'string');
  const ids = expected.filter((one) => typeof one === 'string');
  ids.sort((a, b) => a.localeCompare(b));

  expect([...own, ...others].map(summary)).toEqual(
    [...patterns, ...ids.map((rule) => new RegExp(`^\\w+ ${rule} `))].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
  expect(own).toHaveLength(patterns.length);
  return found;
}
