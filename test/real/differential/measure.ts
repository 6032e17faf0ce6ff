// Compares the rules with the real programs on draws that the test does not use.
//   npx tsx test/real/differential/measure.ts VERSION NUMBER   a new draw, which NUMBER determines
//   npx tsx test/real/differential/measure.ts VERSION cases    the unit tests' table of settings
import { CASES, Change, trialOf } from '../../rules/validation/cases';
import { Program, PROGRAMS } from '../../support/trial';
import { askPrograms } from './ask';
import { accountsOf, compare, OUTCOMES } from './compare';
import { Mutation, mutations } from './mutations';

function tabulated(version: string): Mutation[] {
  return Object.entries(CASES).flatMap(([program, cases]) =>
    (Object.values(cases).flat() as Change[]).map((change) => ({
      trial: trialOf(program as Program, version, change),
      kind: 'well-formed value' as const,
      description: JSON.stringify(change),
      settings: typeof change === 'string' ? change.match(/--[\w-]+(?==)/g)! : Object.keys(change),
    })),
  );
}

async function measure(version: string, draw: string): Promise<void> {
  const drawn = draw === 'cases' ? tabulated(version) : mutations(version, Number(draw));
  const verdicts = await askPrograms(drawn.map(({ trial }) => trial));
  const comparisons = drawn.map((mutation, index) => compare(mutation, verdicts[index]));
  const rows = PROGRAMS.map((program) => {
    const own = comparisons.filter(({ mutation }) => mutation.trial.program === program);
    const counts = OUTCOMES.map((outcome) => [outcome, accountsOf(own, outcome).length]);
    return [program, Object.fromEntries(counts)];
  });
  console.table(Object.fromEntries(rows));
  for (const outcome of ['fails later', 'false error', 'missed', 'machine'] as const) {
    accountsOf(comparisons, outcome).forEach((account) => console.log(`${outcome}: ${account}`));
  }
}

void measure(process.argv[2], process.argv[3]);
