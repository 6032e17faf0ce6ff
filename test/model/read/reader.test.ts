import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { Finding } from '../../../src/core/finding';
import { toYaml } from '../../../src/core/yaml';
import { readFile } from '../../../src/model/read/file';
import { inspectEncoding } from '../../../src/model/read/file-form';
import { LIMITS } from '../../../src/model/read/limits';
import { checkClusters } from '../../../src/rules';
import { object } from '../../rules/manifests';
import { SAMPLES } from '../../rules/samples';
import { cluster, findingsOf, kubelet, proxy, summary } from '../../rules/support';
import { apartFromSupport } from '../../support/findings';
import { FORMS } from './forms';

function check(content: string | Buffer): Finding[] {
  const files = [inspectEncoding('a.yaml', Buffer.from(content))];
  return apartFromSupport(checkClusters([{ folder: '.', files }]));
}

function essence(findings: Finding[]): string[] {
  return findings.map(({ severity, rule, field }) => `${severity} ${rule} ${field}`).sort();
}

function read(text: string) {
  return readFile({ path: 'a.yaml', text });
}

describe('a file as people keep it gets the findings of the clean one', () => {
  const clean = SAMPLES.map(({ text }) => essence(check(text)));

  test.each(Object.keys(FORMS))('%s', (name) => {
    const { write, refused } = FORMS[name];
    SAMPLES.forEach(({ text }, index) => {
      const found = check(write(text));
      const aboutForm = found.filter(({ rule }) => rule === 'file-form');
      expect(essence(found.filter((each) => !aboutForm.includes(each)))).toEqual(clean[index]);
      expect(aboutForm.map(summary)).toEqual(refused ? [expect.stringMatching(refused)] : []);
    });
  });

  test('a release label', () => {
    const labelled = SAMPLES.map(({ text }) =>
      text.replace(/Version: v(1\.\d+)\.\d+/, 'Version: stable-$1'),
    );
    expect(labelled.map((text) => essence(check(text)))).toEqual(clean);
  });

  test('no version: the same rules speak, but for what only some minors refuse', () => {
    const rules = (text: string) => check(text).map(({ rule }) => rule);
    for (const { text } of SAMPLES.filter(({ name }) => !name.includes('too-early'))) {
      expect(rules(text.replace(/kubernetesVersion.*\n/, ''))).toEqual(rules(text));
    }
  });

  test('an unquoted value gets one more finding', () => {
    const text = toYaml(
      cluster({ apiServer: { extraArgs: [{ name: 'insecure-port', value: 0 }] } }),
    );
    expect(check(text).map(({ rule }) => rule)).toEqual(['unknown-flag', 'wrong-type']);
  });

  describe('dumps', () => {
    const configs = [cluster({ podSubnet: '' }), kubelet({ maxPods: 400 }), proxy({ mode: 'x' })];
    const configMaps = ['ClusterConfiguration', 'kubelet', 'config.conf'].map((key, index) =>
      object('ConfigMap', `map-${index}`, { data: { [key]: toYaml(configs[index]) } }),
    );
    const list = { apiVersion: 'v1', kind: 'List', items: configMaps };

    test.each([
      ['ConfigMaps', toYaml(...configMaps)],
      ['a List', toYaml(list)],
      ['a List in JSON', JSON.stringify(list, undefined, 4)],
      ['a JSON array', JSON.stringify(configs)],
    ])('%s', (_, text) => {
      expect(essence(check(text))).toEqual(essence(findingsOf(configs)));
      expect(check(text).map(({ line }) => text.split('\n')[line - 1])).toEqual(
        expect.arrayContaining(
          ['podSubnet', 'maxPods', 'mode'].map((key) => expect.stringContaining(key)),
        ),
      );
    });
  });
});

describe('lines', () => {
  const text =
    '# a\n---\na: 1\n---\nb: &b\n  list:\n  - x\n  - {k: v,\n     l: w}\nc: *b\nd:\n  <<: *b\n  empty:\n';
  const document = read(text).documents[1];

  test.each([
    [['b', 'list'], 6],
    [['b', 'list', 0], 7],
    [['b', 'list', 1, 'l'], 9],
    [['b', 'absent', 'deeper'], 5],
    [['c', 'list'], 6],
    [['d', 'list', 0], 7],
    [['d', 'empty'], 13],
  ])('%j is on line %i', (path, line) => {
    expect(document.get(...path).locate()).toEqual({ file: 'a.yaml', line });
  });

  test('a writer that still has its documents is not parsed until a line is asked for', () => {
    const documents = [cluster({ podSubnet: '' })];
    const getText = jest.fn(() => toYaml(...documents));
    const source = Object.defineProperty({ path: 'a.yaml', text: '', documents }, 'text', {
      get: getText,
    });
    const field = readFile(source).documents[0].get('podSubnet');
    expect(getText).not.toHaveBeenCalled();
    expect(field.locate().line).toBe(8);
  });
});

test('scalars are read as Go reads them', () => {
  const [{ raw }] = read(
    '[yes, Off, 0644, 0o17, 0x1f, 1_000, 1e3, 08, 10:20, 2020-01-01, 1.2.3, ~]',
  ).documents;
  expect(raw).toEqual([
    true,
    false,
    420,
    15,
    31,
    1000,
    1000,
    8,
    '10:20',
    '2020-01-01',
    '1.2.3',
    null,
  ]);
});

test('a broken document does not hide the others, and is not quoted', () => {
  const { documents, problems } = read('a: 1\n---\nb: *hunter2\n---\nc: 3\n');
  expect(documents.map(({ raw }) => raw)).toEqual([{ a: 1 }, { c: 3 }]);
  expect(problems.map(({ message, at }) => [at.locate().line, message])).toEqual([
    [3, 'This is not valid YAML: unidentified alias.'],
  ]);
});

test('a text past the size limit is refused unread', () => {
  expect(read('a'.repeat(LIMITS.bytes + 1)).problems).toMatchObject([{ kind: 'limit' }]);
});

describe('fuzzing never crashes or hangs', () => {
  const options = {
    seed: 4,
    numRuns: 400,
    interruptAfterTimeLimit: 60_000,
    markInterruptAsFailure: true,
  };
  const samples = fc.constantFrom(...SAMPLES.map(({ text }) => text));
  const PIECES = [
    ...'\n\r\t\0 :-#[]{}"\'|>?!%,\ufeff\ud800',
    '---',
    '...',
    '&a ',
    '*a',
    '<<: ',
    '!!set ',
    '__proto__',
    '- ',
  ];

  function expectUsable(content: string | Buffer): void {
    for (const { line, message, remedy } of check(content)) {
      expect(line).toBeGreaterThanOrEqual(1);
      expect(message && remedy).toBeTruthy();
    }
  }

  test('on any bytes', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => expectUsable(Buffer.from(bytes))),
      options,
    );
  });

  test('on edited text', () => {
    const edit = fc.tuple(fc.nat(1200), fc.nat(12), fc.constantFrom(...PIECES));
    const property = fc.property(
      samples,
      fc.array(edit, { minLength: 1, maxLength: 5 }),
      (sample, edits) =>
        expectUsable(
          edits.reduce((text, [position, length, component]) => {
            const at = position % text.length;
            return text.slice(0, at) + component + text.slice(at + length);
          }, sample),
        ),
    );
    fc.assert(property, options);
  });

  test('on any value in any field', () => {
    const slotsOf = (value: any): [any, string][] =>
      value && typeof value === 'object'
        ? Object.keys(value).flatMap((key): [any, string][] => [
            [value, key],
            ...slotsOf(value[key]),
          ])
        : [];
    const values = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom('constructor', '__proto__', '', [null], [[]]),
    );
    const property = fc.property(samples, fc.nat(), values, (sample, pick, value) => {
      const documents = loadAll(sample);
      const slots = slotsOf(documents);
      const [holder, key] = slots[pick % slots.length];
      holder[key] = value;
      expectUsable(documents.map((each) => `${JSON.stringify(each)}\n`).join('---\n'));
    });
    fc.assert(property, options);
  });
});
