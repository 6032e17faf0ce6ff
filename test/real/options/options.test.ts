// What synthesizes must boot, and what boots must synthesize. SEED and ROUNDS give another draw.
import { NEWEST_TESTED_VERSION } from '../../../projenrc/programs/install';
import { ClusterOutput } from '../../../src';
import { InputError } from '../../../src/core/errors';
import { ApiServer } from '../../support/api-server';
import { clusterWith, errorsOf } from '../../support/synth';
import { applyPatch, Draw, draws } from './draws';
import { Judge } from './judge';

const { SEED = 1, ROUNDS = 5 } = process.env;

interface Verdicts {
  readonly draw: string;
  /** Each is empty if it accepts. */
  readonly ours: string;
  readonly theirs: string;
}

/** Nothing where a constructor refuses the options, since there is then no output to ask about. */
function verdictsOn(draw: Draw, judge: Judge): Verdicts[] {
  const description = JSON.stringify(draw);
  let cluster, files;
  try {
    cluster = clusterWith({ kubernetesVersion: NEWEST_TESTED_VERSION, ...draw.props });
    applyPatch(cluster, draw);
    files = ClusterOutput.of(cluster).files();
  } catch (error) {
    if (!(error instanceof InputError)) {
      throw error;
    }
    return [];
  }
  const ours = errorsOf(cluster)
    .map(({ message }) => message)
    .join(' ');
  return [{ draw: description, ours, theirs: judge.objectionTo(files) }];
}

const drawn = draws(Number(SEED), Number(ROUNDS));
let verdicts: Verdicts[];

beforeAll(async () => {
  const api = await ApiServer.start();
  try {
    // A dry run creates no namespace for the objects that follow it.
    api.apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-flannel' } }]);
    const judge = new Judge(api, NEWEST_TESTED_VERSION);
    verdicts = drawn.flatMap((draw) => verdictsOn(draw, judge));
  } finally {
    await api.stop();
  }
}, 1_800_000);

test('the real programs accept a quarter of the draws or more, and refuse as many', () => {
  expect(verdicts.filter(({ theirs }) => !theirs).length).toBeGreaterThan(drawn.length / 4);
  expect(verdicts.filter(({ theirs }) => theirs).length).toBeGreaterThan(drawn.length / 4);
});

test('what they refuse does not synthesize', () => {
  expect(verdicts.filter(({ ours, theirs }) => theirs && !ours)).toEqual([]);
});

test('what they accept gets no error from the rules', () => {
  expect(verdicts.filter(({ ours, theirs }) => ours && !theirs)).toEqual([]);
});
