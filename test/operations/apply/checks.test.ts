import { InputError, Refusal } from '../../../src/core/errors';
import { folderId } from '../../../src/model/load/folder-id';
import { isNewCluster } from '../../../src/operations/apply/checks';
import { dead, factsAt, folderOf, Machines, memberAt, surveyOf } from '../remote/support';

const fresh = folderOf({ initialized: false });
const joining = (name: string, target: string = folderId(fresh)): Machines => ({
  [name]: {
    standing: 'joining',
    facts: factsAt(fresh, name, { folder: undefined, targets: [target] }),
  },
});

test.each<[string, boolean, Machines]>([
  ['every host is blank', true, {}],
  ['its creation was interrupted', true, joining('cp-1')],
  ['kubeadm init ran with another folder', false, joining('cp-1', 'another')],
  ['a second control plane has joined', false, joining('cp-2')],
  ['the init node is blank, and another runs', false, { 'cp-3': memberAt(fresh, 'cp-3') }],
  ['one runs, and one is dead', false, { 'cp-1': dead, 'cp-2': memberAt(fresh, 'cp-2') }],
])('when %s, isNewCluster is %s', async (_, expected, machines) => {
  expect(isNewCluster(await surveyOf(fresh, [], machines))).toBe(expected);
});

test.each([
  ['a worker is silent', fresh, { 'w-1': dead }, InputError, 'only while every host answers'],
  ['a worker is left', fresh, { 'w-1': memberAt(fresh, 'w-1') }, Refusal, 'w-1 still belong'],
  ['it is said to exist', folderOf(), {}, Refusal, 'remove initialized'],
  [
    'a restore is unfinished',
    fresh,
    { 'cp-1': memberAt(fresh, 'cp-1', { restoring: 'a' }) },
    Refusal,
    'restore of cp-1 is unfinished',
  ],
])('no cluster is created when %s', async (_, folder, machines, kind, text) => {
  const survey = await surveyOf(folder, [], machines);
  for (const expected of [kind, text, /"cdk8s-kubeadm restore".*No host has changed/s]) {
    expect(() => isNewCluster(survey)).toThrow(expected);
  }
});
