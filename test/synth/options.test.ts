// Misspells and mistypes every option of the API. The list of options comes from the compiler.
import * as fs from 'node:fs';
import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import { OPTION_TYPES_FILE, optionTypesSource } from '../../projenrc/option-types';
import * as library from '../../src';
import { InputError } from '../../src/core/errors';
import { NAMED_TYPES } from '../../src/synth/options/generated';
import { OptionType, Struct } from '../../src/synth/options/option-type';
import { clusterWith, FACTS, machines, outputOf } from '../support/synth';

const { ClusterOutput, Cluster, HostFile, Flannel, HetznerCloud, KubeadmImport } = library;
const NODE = { name: 'cp-1', address: '10.0.0.11' };
const REPO = { repoUrl: 'https://git.example.com/c.git' };
const FILE = { path: '/etc/own', content: '' };
const VERSION = { kubernetesVersion: FACTS.kubernetesVersion };
const JOIN = `apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration`;

/** Least props that work, for the classes that need any. */
const LEAST: Record<string, object> = {
  ArgoCdApplication: REPO,
  ArgoCdApplicationSet: REPO,
  CloudControllerManager: { ...FACTS, cloud: new HetznerCloud() },
  Cluster: { ...FACTS, controlPlane: [NODE] },
  EtcdCluster: { ...VERSION, members: machines('etcd', 1, 21) },
  GenericCloud: { name: 'own', image: 'example.com/ccm:1' },
  HelmAddon: { repo: 'https://example.com', chart: 'a', version: '1.0.0', namespace: 'a' },
  HostFile: { ...FILE, hosts: ['cp-1'] },
  HostFileOptions: FILE,
  KubeProxy: FACTS,
  KubeProxyService: FACTS,
  KubeadmInit: { ...FACTS, node: NODE },
  KubeadmJoin: FACTS,
  SystemdUnit: { name: 'own', content: '[Service]', hosts: ['cp-1'] },
};

/** For each type of props, what takes them. It gives the files that then are written. */
const TAKERS: Record<string, (props: object) => object> = {
  NodePoolOptions: (props) => {
    const cluster = clusterWith();
    cluster.addNodePool('pool', props);
    return ClusterOutput.of(cluster).files();
  },
  HostFileOptions: (props) => {
    const cluster = clusterWith();
    cluster.host('cp-1').addFile('own', { ...FILE, ...props });
    return ClusterOutput.of(cluster).files();
  },
  KubeadmImportOptions: (props) => KubeadmImport.fromText(JOIN, props),
};
for (const [name, Class] of Object.entries<any>(library)) {
  const isPart =
    Class.prototype instanceof library.Cni || Class.prototype instanceof library.CloudProvider;
  if (`${name}Props` in NAMED_TYPES) {
    TAKERS[`${name}Props`] = (own) => {
      const props = { ...LEAST[name], ...own };
      const needsCluster = ['ArgoCdApplication', 'HelmAddon'].includes(name);
      const scope = needsCluster
        ? clusterWith()
        : name === 'Cluster'
          ? new App()
          : new Chart(new App(), 'mine');
      const part = isPart ? new Class(props) : new Class(scope, 'it', props);
      const output = ClusterOutput.of(
        isPart ? clusterWith({ [part instanceof library.Cni ? 'cni' : 'cloud']: part }) : part,
      );
      return { ...output.files(), findings: output.findings() };
    };
  }
}

interface Option {
  readonly taker: string;
  readonly struct: Struct;
  readonly key: string;
  /** Props in which the struct is this object. */
  around(data: object): object;
}

/** Each field of each struct, once for each way to pass it directly, and else by the first way to it. */
function everyOption(): Option[] {
  const options: Option[] = [];
  const seen = new Set<string>();
  const visit = (taker: string, type: OptionType, around: (value: any) => object): void => {
    if (typeof type !== 'string') {
      if ('list' in type) {
        visit(taker, type.list, (item) => around([item]));
      } else if ('map' in type) {
        visit(taker, type.map, (entry) => around({ key: entry }));
      }
      return;
    }
    const struct = NAMED_TYPES[type];
    if (struct && 'fields' in struct && (type === taker || !seen.has(type))) {
      seen.add(type);
      for (const [key, field] of Object.entries(struct.fields)) {
        options.push({ taker, struct, key, around });
        visit(taker, field, (value) => around({ [key]: value }));
      }
    }
  };
  ['ClusterProps', ...Object.keys(TAKERS)].forEach((taker) =>
    visit(taker, taker, (props) => props),
  );
  expect(
    Object.keys(NAMED_TYPES).filter((name) => 'fields' in NAMED_TYPES[name] && !seen.has(name)),
  ).toEqual([]);
  return options;
}

let warnings: string[];
beforeEach(() => {
  warnings = [];
  jest.spyOn(process.stderr, 'write').mockImplementation((text) => warnings.push(`${text}`) > 0);
});
afterEach(() => jest.restoreAllMocks());

/** The message of a refusal, or else what was written. Any other error fails the test. */
function outcome({ taker, around }: Option, data: object): any {
  try {
    return TAKERS[taker](around(data));
  } catch (error) {
    if (!(error instanceof InputError)) {
      return { crash: `${taker} ${JSON.stringify(around(data))}: ${error}` };
    }
    return error.message;
  }
}

test('the data is what the types give (if not, run `npm run options`)', () => {
  expect(fs.readFileSync(OPTION_TYPES_FILE, 'utf8')).toBe(optionTypesSource());
}, 120_000);

test('a misspelling of any option is refused, with its name', () => {
  const silent = everyOption().filter((option) => {
    const { key, struct } = option;
    const typo = key.length < 5 ? key.toUpperCase() : `${key.slice(0, 2)}${key[1]}${key.slice(2)}`;
    const result = outcome(option, { [key]: undefined, [typo]: 'x' });
    if (!struct.isUpstream) {
      return !`${result}`.includes(`${typo} is not an option. Did you mean ${key}?`);
    }
    // The rules know upstream's fields, unless something else is refused first.
    const isReported = ({ field }: library.Finding) => field.includes(typo);
    return typeof result !== 'string' && !result.findings?.some(isReported);
  });
  expect(silent.map(({ taker, key }) => `${taker} ${key}`)).toEqual([]);
}, 120_000);

test('a value of any other type is refused, with its path', () => {
  const values = { string: 'text', number: 1, boolean: false, list: [], object: {} };
  const kindsOf = (type: OptionType): string[] => {
    if (typeof type === 'string') {
      const named = NAMED_TYPES[type];
      return type === 'any'
        ? Object.keys(values)
        : named
          ? 'fields' in named
            ? ['object']
            : []
          : [type];
    }
    return 'anyOf' in type
      ? type.anyOf.flatMap(kindsOf)
      : ['oneOf' in type ? 'string' : 'list' in type ? 'list' : 'object'];
  };
  const silent = everyOption().flatMap((option) =>
    Object.entries(values)
      .filter(([kind]) => !kindsOf(option.struct.fields[option.key]).includes(kind))
      .filter(
        ([, value]) =>
          !`${outcome(option, { [option.key]: value })}`.includes(`${option.key} cannot be`),
      )
      .map(([kind]) => `${option.taker} ${option.key} as ${kind}`),
  );
  expect(silent).toEqual([]);
}, 120_000);

test('null is the same as leaving an option out', () => {
  const absent = new Map<unknown, unknown>();
  const differing = everyOption()
    .filter(
      ({ struct, taker, key }) =>
        !struct.isUpstream && !(key in (LEAST[taker.replace(/Props$/, '')] ?? {})),
    )
    .filter((option) => {
      absent.set(option.around, absent.get(option.around) ?? JSON.stringify(outcome(option, {})));
      return JSON.stringify(outcome(option, { [option.key]: null })) !== absent.get(option.around);
    });
  expect(differing.map(({ taker, key }) => `${taker} ${key}`)).toEqual([]);
}, 120_000);

test('no empty or missing value gives an error but our own', () => {
  const emptyOf = (type: OptionType): unknown[] => {
    if (typeof type === 'string') {
      return { string: [''], number: [-1], boolean: [], any: [] }[type] ?? [{}];
    }
    return 'list' in type
      ? [[], emptyOf(type.list)]
      : 'map' in type
        ? [{ key: emptyOf(type.map)[0] }]
        : [];
  };
  const crashes = everyOption().flatMap((option) => {
    const { key, struct } = option;
    const type = struct.fields[key];
    // Upstream's scalars only pass through.
    const isPassedOn =
      struct.isUpstream && ['string', 'number', 'boolean'].includes(type as string);
    const isRequired = key in (LEAST[option.taker.replace(/Props$/, '')] ?? {});
    const values = isPassedOn
      ? []
      : [...emptyOf(type), ...(struct.isUpstream || isRequired ? [null] : [])];
    return values.flatMap((value) => outcome(option, { [key]: value }).crash ?? []);
  });
  expect(crashes).toEqual([]);
}, 120_000);

test.each<[object, RegExp]>([
  [{ initialised: true }, /^prod: initialised is not an option. Did you mean initialized\?$/],
  [
    { workers: [{ name: 'w', lables: {} }] },
    /workers\[0\].lables is not an option. Did you mean labels/,
  ],
  [
    { security: { encryption: { decryptOnly: 'false' } } },
    /security.encryption.decryptOnly cannot be "false". Use true or false/,
  ],
  [{ apiServer: { certSANs: [] } }, /apiServer.certSANs is not an option. Did you mean certSans/],
  [{ security: { encrytion: {} } }, /security.encrytion is not an option. Did you mean encryption/],
  [{ cni: 'flannel' }, /cni cannot be "flannel".*new Flannel\(\)/],
  [{ cni: Flannel }, /cni cannot be a function or class/],
  [{ hosts: { sysctls: new Map() } }, /hosts.sysctls cannot be a Map. Use a map/],
  [
    { kubeProxy: { mode: 'nftable' } },
    /kubeProxy.mode cannot be "nftable". Use one of: .*nftables/,
  ],
])('%j is refused', (props, message) => expect(() => clusterWith(props)).toThrow(message));

test("an inventory's other keys are ignored, with one warning for all its nodes", () => {
  const workers = machines('worker', 3, 31);
  const inventory = workers.map((each) => ({ ...each, rack: 7, addresses: [each.address] }));

  expect(outputOf(clusterWith({ workers: inventory })).files).toEqual(
    outputOf(clusterWith({ workers })).files,
  );
  expect(warnings).toEqual(
    ['rack', 'addresses'].map(
      (key) =>
        `warning unknown-option: prod: workers[0].${key} is not an option, and is ignored. Remove it.\n`,
    ),
  );
});

test("a number among a map's texts works as it did in the first release, with a warning", () => {
  const [number, text] = [3, '3'].map(
    (v: any) => outputOf(clusterWith({ apiServer: { extraArgs: { v } } })).files,
  );
  expect(number).toEqual(text);
  expect(warnings).toEqual([
    expect.stringMatching(/^warning option-type: .*extraArgs\["v"\] is a number/),
  ]);
});

test('an id or a count may still be a number', () => {
  const [number, text] = [7, '7'].map((value: any) => {
    const cloud = new HetznerCloud({ network: { name: value } });
    return outputOf(clusterWith({ cloud, kubeProxy: { maxUnavailable: value } })).files;
  });
  expect([number, warnings]).toEqual([text, []]);
});

test.each<[string, (wrong: any) => unknown]>([
  ['scope', (wrong) => new Cluster(wrong, 'prod', LEAST.Cluster as any)],
  ['id', (wrong) => new Cluster(new App(), wrong, LEAST.Cluster as any)],
  ['the props', (wrong) => new Cluster(new App(), 'prod', wrong)],
  ['name', (wrong) => clusterWith().addNodePool(wrong)],
  ['name', (wrong) => clusterWith().nodeConfiguration(wrong)],
  ['name', (wrong) => clusterWith().host(wrong)],
  ['id', (wrong) => clusterWith().host('cp-1').addFile(wrong, { path: '/a', content: '' })],
  ['ops', (wrong) => clusterWith().clusterConfiguration.addJsonPatch(wrong)],
  ['ops', (wrong) => new Flannel().addJsonPatch(JsonPatch.remove('/a'), wrong)],
  ['scope', (wrong) => ClusterOutput.of(wrong)],
  ['rule', (wrong) => ClusterOutput.of(clusterWith()).waive(wrong, 'why')],
  ['reason', (wrong) => ClusterOutput.of(clusterWith()).waive('max-pods', wrong)],
  ['description', (wrong) => HostFile.placeholder(clusterWith(), 'a', wrong)],
  ['workload', (wrong: ApiObject) => library.CloudControllerManager.tolerateUninitialized(wrong)],
  ['paths', (wrong) => KubeadmImport.fromFiles(wrong)],
  ['text', (wrong) => KubeadmImport.fromText(wrong)],
])('the argument %s is checked too', (name, call) => {
  expect(() => call(7)).toThrow(new RegExp(`${name}.* cannot be 7\\. `));
});
