import { NEWEST_TESTED_VERSION } from '../../../projenrc/programs/install';
import { ruleIds } from '../../../src/rules/catalog';
import { PROGRAMS } from '../../support/trial';
import { askPrograms } from './ask';
import { accountsOf, compare, Comparison } from './compare';
import { LATER_FAILURES } from './later-failures';
import { mutations } from './mutations';

/** Drawn at random once the rules were tuned. After tuning on it, draw another. */
const SEED = 4_721_443;

let comparisons: Comparison[];

beforeAll(async () => {
  const drawn = mutations(NEWEST_TESTED_VERSION, SEED);
  const verdicts = await askPrograms(drawn.map(({ trial }) => trial));
  comparisons = drawn.map((mutation, index) => compare(mutation, verdicts[index]));
}, 1_800_000);

test('at least 300 mutations go to the six programs, and at most a third are unknown names', () => {
  const drawn = comparisons
    .map(({ mutation }) => mutation)
    .filter(({ trial }) => trial.program !== 'kubeadm');
  expect(drawn.length).toBeGreaterThanOrEqual(300);
  expect(drawn.filter(({ kind }) => kind === 'unknown name').length).toBeLessThan(drawn.length / 3);
});

test.each(PROGRAMS)('%s accepts some mutations and refuses others', (program) => {
  const outcomes = comparisons
    .filter(({ mutation }) => mutation.trial.program === program)
    .map(({ outcome }) => outcome);
  expect(outcomes).toEqual(expect.arrayContaining(['accepted', 'caught']));
});

test('the rules name the changed setting in at least 95% of what the programs refuse', () => {
  const [caught, missed] = [accountsOf(comparisons, 'caught'), accountsOf(comparisons, 'missed')];
  const allowed = Math.floor(0.05 * (caught.length + missed.length));
  expect(missed.length > allowed ? missed : []).toEqual([]);
});

test('few refusals are put down to the machine', () => {
  const machine = accountsOf(comparisons, 'machine');
  expect(machine.length > comparisons.length / 20 ? machine : []).toEqual([]);
});

test('in what the programs accept, the rules find an error only for a setting that fails later', () => {
  const exempted = Object.values(LATER_FAILURES).flatMap(Object.keys);
  expect(ruleIds()).toEqual(expect.arrayContaining(exempted));
  expect(accountsOf(comparisons, 'false error')).toEqual([]);
});
