import { ETCD_MANIFEST, HOST_PATH } from '../../../src/model/host-paths';
import { SECRET } from '../../../src/model/placeholder';
import { RENEWAL_UNITS } from '../../../src/model/renewal';
import { loginErrorOf } from '../../../src/operations/remote/connections';
import { fileStateOf, hasFile } from '../../../src/operations/remote/drift';
import { Facts } from '../../../src/operations/remote/facts';
import { lostEncryptionKeys } from '../../../src/operations/remote/keys';
import {
  checksumOf,
  EMPTY_RECORD,
  MachineRecord,
} from '../../../src/operations/remote/machine-record';
import { Expectations, standingOf } from '../../../src/operations/remote/standing';
import { members } from '../plan/support';
import { BLANK, factsAt, folderOf, hostOf, SECRETS } from './support';

const folder = folderOf(members(1, 2, 3));
const ETCD_CA = '/etc/kubernetes/pki/etcd/ca.crt';

describe('standingOf', () => {
  const [cluster, etcd] = [SECRETS.ca.cluster!.crt, SECRETS.ca.etcd!.crt];
  const node = { isNode: true, nodeName: 'w-1', nodeCa: cluster };
  const member = { memberName: 'etcd-1', hasEtcdData: true };
  const remembers = (record: Partial<MachineRecord>) => ({
    record: { ...EMPTY_RECORD, ...record },
  });
  const judge = (name: string, facts: Partial<Facts>, expected?: Partial<Expectations>) =>
    standingOf(
      hostOf(folder, name),
      { ...BLANK, ...facts },
      {
        cluster: folder.model,
        authorities: { cluster, etcd },
        authoritySource: 'secrets.yaml',
        leaving: new Set(['old']),
        adopts: false,
        ...expected,
      },
    );

  test.each<[string, string, string, Partial<Facts>]>([
    ['a new machine', 'blank', 'w-1', {}],
    ['one that only has its files', 'blank', 'w-1', { configuredName: 'w-1' }],
    ['that of a host that leaves', 'blank', 'w-1', { ...node, nodeName: 'old' }],
    ['one that never started etcd', 'blank', 'etcd-1', { memberName: 'etcd-1' }],
    ['one on its first run', 'joining', 'w-1', { ...node, ...remembers({ targets: ['b'] }) }],
    [
      'one on a later run',
      'member',
      'w-1',
      { ...node, ...remembers({ folder: 'a', targets: ['b'] }) },
    ],
    ['a node without a record', 'member', 'w-1', node],
    ['a CA in other bytes', 'member', 'w-1', { ...node, nodeCa: cluster.replace(/\n/g, '\r\n') }],
    ['one with data', 'member', 'etcd-1', member],
    [
      'one that lost its data',
      'member',
      'etcd-1',
      { memberName: 'etcd-1', ...remembers({ folder: 'a' }) },
    ],
  ])('%s is %s as %s', (_, standing, name, facts) => {
    expect(judge(name, facts)).toEqual({ standing });
  });

  test.each<[string, string, Partial<Facts>]>([
    ['w-1', 'has another CA than secrets.yaml', { ...node, nodeCa: etcd }],
    ['w-1', 'has another CA', { ...node, nodeName: 'old', nodeCa: etcd }],
    ['etcd-1', 'has another CA', { ...member, texts: new Map([[ETCD_CA, cluster]]) }],
    ['w-1', 'belongs to the cluster "test"', { ...node, ...remembers({ cluster: 'test' }) }],
    ['w-2', 'is the machine of w-1', node],
    ['w-1', 'is the machine of w-2', { configuredName: 'w-2' }],
    ['w-1', 'is the machine of cp-1', remembers({ host: 'cp-1' })],
    ['etcd-1', 'is the machine of w-1', node],
    ['etcd-2', 'is the machine of etcd-1', member],
    ['w-1', 'calls itself cp-2', { hostname: 'cp-2' }],
    ['etcd-1', 'holds data of etcd', { hasEtcdData: true }],
  ])('a stranger at the address of %s %s', (name, problem, facts) => {
    expect(judge(name, facts)).toEqual({
      standing: 'stranger',
      problem: expect.stringContaining(problem),
    });
  });

  test('--adopt excuses another name of the cluster, and never another CA', () => {
    const renamed = { ...node, ...remembers({ cluster: 'test' }) };
    expect(judge('w-1', renamed, { adopts: true }).standing).toBe('member');
    expect(judge('w-1', { ...renamed, nodeCa: etcd }, { adopts: true }).standing).toBe('stranger');
  });
});

/** The same machine, after a file was written or deleted behind its record's back. */
function edited(facts: Facts, path: string, text: string | undefined): Facts {
  const [texts, checksums] = [new Map(facts.texts), new Map(facts.checksums)];
  if (text === undefined) {
    [texts, checksums].forEach((map) => map.delete(path));
  } else {
    texts.set(path, text);
    checksums.set(path, checksumOf(text));
  }
  return { ...facts, texts, checksums };
}

const CONTAINERD = '/etc/containerd/config.toml';
const KUBEADM = HOST_PATH.kubeadmConfig;
const KEY = '/etc/kubernetes/pki/apiserver-etcd-client.key';

test.each<[string, boolean, string, string, (text: string) => string | undefined]>([
  ['the same text', true, 'w-1', CONTAINERD, (text) => text],
  ['a comment more', false, 'w-1', CONTAINERD, (text) => `${text}# edited\n`],
  [
    'a filled placeholder',
    true,
    'w-1',
    KUBEADM,
    (text) => text.replaceAll(SECRET.bootstrapToken, 'a.b'),
  ],
  ['another value', false, 'w-1', KUBEADM, (text) => text.replace('name: w-1', 'name: w-9')],
  ['a field more', false, 'w-1', KUBEADM, (text) => `${text}extra: 1\n`],
  ['broken YAML', false, 'w-1', KUBEADM, () => '{ ['],
  ['any key', true, 'cp-1', KEY, () => 'a key'],
  ['no key', false, 'cp-1', KEY, () => undefined],
  [
    'an older list of members',
    true,
    'etcd-1',
    ETCD_MANIFEST,
    (text) => text.replace('-cluster=', '-cluster=a,'),
  ],
  [
    'another flag of etcd',
    false,
    'etcd-1',
    ETCD_MANIFEST,
    (text) => text.replace('--name=', '--name=a'),
  ],
])('hasFile with %s is %s', (_, expected, name, path, edit) => {
  const facts = factsAt(folder, name);
  const found = edited(facts, path, edit(facts.texts.get(path)!));
  expect(hasFile(hostOf(folder, name), found, path)).toBe(expected);
});

describe('fileStateOf', () => {
  const next = folderOf({ ...members(1, 2, 3), hosts: { containerdConfig: { oom_score: 1 } } });
  const [before, after] = [folder, next].map((each) => hostOf(each, 'cp-1'));
  const wanted = after.files.get(CONTAINERD)!.text;
  const applied = factsAt(folder, 'cp-1');
  const unrecorded = { ...applied, record: undefined };
  const booted = factsAt(folder, 'cp-1', { folder: undefined });
  const writing = factsAt(folder, 'cp-1', { writing: [CONTAINERD] });
  const older = edited(booted, CONTAINERD, 'older');
  const bootedEarlier = { ...older, record: { ...EMPTY_RECORD, files: older.checksums } };
  const only = (state: string, path: string) => ({
    drifted: state === 'drifted' ? [path] : [],
    stale: state === 'stale' ? [path] : [],
  });

  test.each<[string, string, Facts, string, string | undefined]>([
    ['an edit', 'drifted', applied, CONTAINERD, 'edited'],
    ['a deletion', 'drifted', applied, CONTAINERD, undefined],
    ['another key', 'drifted', applied, KEY, 'edited'],
    ['an edit to what is wanted', 'fine', applied, CONTAINERD, wanted],
    ['what an unfinished run left', 'stale', writing, CONTAINERD, 'half'],
    ['an edit since the first boot', 'drifted', booted, CONTAINERD, 'edited'],
    ["an older template's file", 'stale', bootedEarlier, CONTAINERD, 'older'],
    ['an unrecorded difference', 'drifted', unrecorded, CONTAINERD, 'edited'],
    ['an unrecorded file that is wanted', 'fine', unrecorded, CONTAINERD, wanted],
    ["an older release's script", 'stale', unrecorded, HOST_PATH.bootstrapScript, 'older'],
    ["kubeadm's config, never copied", 'stale', unrecorded, KUBEADM, undefined],
    ['the renewal timer, never copied', 'stale', unrecorded, RENEWAL_UNITS[1], undefined],
  ])('%s is %s', (_, state, facts, path, text) => {
    expect(fileStateOf(before, after, edited(facts, path, text))).toEqual(only(state, path));
  });

  test.each([
    [KEY, 'stale'],
    [ETCD_CA, 'fine'],
  ])('where the secrets file gives another %s, it is %s', (path, state) => {
    const rendered = edited(applied, path, 'renewed').checksums;
    expect(fileStateOf(before, after, applied, rendered)).toEqual(only(state, path));
  });
});

describe('lostEncryptionKeys', () => {
  const config = (keys: Record<string, string>) => {
    const list = Object.entries(keys).map(([name, secret]) => ({ name, secret }));
    return JSON.stringify({
      resources: [{ providers: [{ identity: {} }, { secretbox: { keys: list } }] }],
    });
  };
  const facts = { ...BLANK, encryptionConfig: config({ key1: 'c2VjcmV0' }) };
  const found = { host: hostOf(folder, 'cp-1'), standing: 'member', facts } as const;

  test.each<[string, string | undefined, string[], string[]]>([
    ['a key more', config({ key2: 'b', key1: 'c2VjcmV0' }), [], []],
    ['another value', config({ key1: 'b' }), ['key1'], ['key1 is not the one that cp-1 has']],
    ['a key that no folder has', config({ key2: 'b' }), [], ['key1, which the description lacks']],
    ['a removal that the plan judges', config({ key2: 'b' }), ['key1'], []],
    ["the user's own configuration", undefined, [], []],
  ])('%s', (_, wanted, accountedFor, expected) => {
    const problems = lostEncryptionKeys(found, wanted, new Set(accountedFor));
    expect(problems).toEqual(expected.map((text) => expect.stringContaining(text)));
    expect(problems.join()).not.toContain('c2VjcmV0');
  });
});

describe('loginErrorOf', () => {
  const on = { host: 'a', login: { user: 'ubuntu' }, named: { node: 'a', address: '10.0.0.1' } };
  const UNRESOLVED = 'sudo: unable to resolve host a: Name or service not known\n';
  const UNKNOWN_KEY = 'Host key verification failed.\r\n';

  test.each([
    [1, 'sudo: a password is required\n', 'NOPASSWD'],
    [1, `${UNRESOLVED}sudo: a password is required\n`, 'NOPASSWD'],
    [127, 'bash: line 1: sudo: command not found\n', 'ubuntu cannot use sudo'],
    [1, 'ubuntu is not in the sudoers file.\n', 'ubuntu cannot use sudo'],
    [1, 'Welcome\nnot root\n', 'hosts.ssh.sudo'],
    [
      255,
      `@ WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! @\n${UNKNOWN_KEY}`,
      'ssh-keygen -R 10.0.0.1',
    ],
    [255, UNKNOWN_KEY, 'accept-new'],
    [255, 'ubuntu@10.0.0.1: Permission denied (publickey).\r\n', 'does not let ubuntu log in'],
  ])('status %d with %j is a machine that turns us away', (status, errors, remedy) => {
    expect(loginErrorOf(on, status, errors)).toMatchObject({
      isUnreachable: false,
      message: expect.stringContaining(remedy),
    });
  });

  test('any other failure of ssh is a machine that does not answer', () => {
    expect(loginErrorOf(on, 255, 'A banner\r\nConnection timed out\r\n')).toMatchObject({
      isUnreachable: true,
      message: 'a (10.0.0.1) does not answer: Connection timed out',
    });
  });

  test.each(['cat: /x: Permission denied\n', `${UNRESOLVED}no space left\n`])(
    '%j is a failure of the command',
    (errors) => expect(loginErrorOf(on, 1, errors)).toBeUndefined(),
  );
});
