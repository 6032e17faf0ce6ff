// The counting itself, with verdicts that are given and not asked for.
import { trialOf } from '../../rules/validation/cases';
import { Program } from '../../support/trial';
import { compare } from './compare';

test.each<[Program, string, string, boolean, string]>([
  ['kube-apiserver', '--event-ttl=1d', '--event-ttl', false, 'caught'],
  ['kube-apiserver', '--event-ttl=1d --v=2', '--v', false, 'missed'],
  ['kube-apiserver', '--audit-log-maxage=x', '--audit-log-max', false, 'missed'],
  ['etcd', '--data-dir=/srv', '--data-dir', true, 'fails later'],
  ['etcd', '--data-dir=/srv --wal-dir=/var/lib/etcd/wal', '--wal-dir', true, 'false error'],
  ['etcd', '--peer-trusted-ca-file=/srv/ca', '--peer-trusted-ca-file', true, 'false error'],
  ['etcd', '--log-level=warn', '--log-level', true, 'accepted'],
])(
  '%s with %s, of which %s is the mutation and acceptance is %s: %s',
  (program, flags, setting, accepted, outcome) => {
    const mutation = {
      trial: trialOf(program, '1.34.3', flags),
      kind: 'well-formed value' as const,
      description: flags,
      settings: [setting],
    };
    expect(compare(mutation, { accepted, output: '' }).outcome).toBe(outcome);
  },
);
