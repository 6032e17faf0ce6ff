import { Host } from '../../../src/model/host';
import { folderId } from '../../../src/model/load/folder-id';
import { LiveChange } from '../../../src/operations/remote/change';
import { Survey } from '../../../src/operations/remote/survey';
import { cp, worker } from '../plan/support';
import { blank, dead, folderOf, memberAt, surveyOf } from './support';

const CONTAINERD = '/etc/containerd/config.toml';
const base = folderOf();
const tuned = folderOf({ hosts: { containerdConfig: { oom_score: 1 } } });

function changeOf(survey: Survey, ...replace: string[]) {
  const change = new LiveChange(survey, { replace: new Set(replace), settleSeconds: 0 });
  const names = (hosts: Host[]) => hosts.map(({ name }) => name);
  return {
    leaving: change.leaving.map(({ name, addresses }) => `${name} ${addresses[0]}`),
    joining: names(change.joining),
    retained: names(change.retained.map(({ after }) => after)),
    skipped: names(change.skipped.map(({ host }) => host)),
    refusals: change.refusals.map(({ id }) => id),
    copies: change.hostChanges.flatMap(({ after, copy }) =>
      copy.includes(CONTAINERD) ? after.name : [],
    ),
  };
}

const NOTHING = { leaving: [], joining: [], skipped: [], refusals: [], copies: [] };

test('a cluster at its folder needs nothing', async () => {
  expect(changeOf(await surveyOf(base, [base]))).toMatchObject(NOTHING);
});

test('a host that missed a change gets it, and no other does', async () => {
  const survey = await surveyOf(tuned, [base, tuned], { 'w-2': memberAt(base, 'w-2') });
  expect(changeOf(survey)).toMatchObject({ ...NOTHING, copies: ['w-2'] });
});

test('a host that missed two minors is left out', async () => {
  const [old, current] = ['1.32.3', '1.34.3'].map((kubernetesVersion) =>
    folderOf({ kubernetesVersion }),
  );
  const survey = await surveyOf(current, [old, current], { 'w-2': memberAt(old, 'w-2') });
  expect(changeOf(survey)).toMatchObject({ ...NOTHING, skipped: ['w-2'] });
});

describe('after an unfinished run, a different folder', () => {
  test('undoes what that run did or may have done', async () => {
    const machines = {
      'cp-1': memberAt(tuned, 'cp-1'),
      'cp-2': memberAt(base, 'cp-2', { targets: [folderId(tuned)] }),
    };
    const other = folderOf({ scheduler: { extraArgs: { v: '4' } } });
    expect(changeOf(await surveyOf(other, [base], machines, [tuned]))).toMatchObject({
      ...NOTHING,
      copies: ['cp-1', 'cp-2'],
    });
  });

  test('removes the host that only that run had', async () => {
    const grown = folderOf({ workers: [1, 2, 3].map(worker) });
    expect(changeOf(await surveyOf(base, [base], {}, [grown])).leaving).toEqual(['w-3 10.0.1.3']);
  });

  test('calls an upgrade off, but only until something runs the new version', async () => {
    const newer = folderOf({ kubernetesVersion: '1.33.5' });
    const begun = memberAt(base, 'cp-1', { targets: [folderId(newer)] });
    const moved = { ...begun, facts: { ...begun.facts, podVersions: [newer.model.version!] } };
    const refusals = async (machine: typeof begun) =>
      changeOf(await surveyOf(base, [base], { 'cp-1': machine }, [newer])).refusals;
    expect(await refusals(begun)).toEqual([]);
    expect(await refusals(moved)).toEqual(['downgrade']);
  });
});

test('a dead worker is left out, and the others change', async () => {
  expect(changeOf(await surveyOf(tuned, [base], { 'w-1': dead }))).toMatchObject({
    ...NOTHING,
    skipped: ['w-1'],
    copies: ['cp-1', 'cp-2', 'cp-3', 'w-2'],
  });
});

test('a dead control plane still counts, and is asked last', async () => {
  expect(changeOf(await surveyOf(base, [base], { 'cp-1': dead }))).toMatchObject({
    skipped: ['cp-1'],
    retained: ['cp-2', 'cp-3', 'w-1', 'w-2', 'cp-1'],
  });
});

test('a control plane that is down is mended first', async () => {
  const { standing, facts } = memberAt(base, 'cp-3');
  const machines = { 'cp-3': { standing, facts: { ...facts, isApiReady: false } } };
  expect(changeOf(await surveyOf(tuned, [base], machines)).copies[0]).toBe('cp-3');
});

test.each([
  ['a blank machine', { 'cp-2': blank }],
  ['the running one', {}],
])('a host that is replaced on %s leaves and joins', async (_, machines) => {
  expect(changeOf(await surveyOf(base, [base], machines), 'cp-2')).toMatchObject({
    ...NOTHING,
    leaving: ['cp-2 10.0.0.12'],
    joining: ['cp-2'],
  });
});

test('a host with a new address leaves at its old one', async () => {
  const moved = folderOf({ workers: [worker(1), { ...worker(2), address: '10.0.1.9' }] });
  expect(changeOf(await surveyOf(moved, [base], { 'w-2': blank }))).toMatchObject({
    ...NOTHING,
    leaving: ['w-2 10.0.1.2'],
    joining: ['w-2'],
  });
});

test('a host that left the description is removed, unless the quorum goes with it', async () => {
  const without = async (...stay: number[]) =>
    changeOf(await surveyOf(folderOf({ controlPlane: stay.map(cp) }), [base]));
  expect(await without(1, 2)).toMatchObject({ ...NOTHING, leaving: ['cp-3 10.0.0.13'] });
  expect((await without(1)).refusals).toEqual(['quorum']);
});
