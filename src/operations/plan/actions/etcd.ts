import { ETCD_MANIFEST, HOST_PATH } from '../../../model/host-paths';
import { clearLeftovers, Leftovers } from './files';
import { Identity, sshIfSame } from './identity';
import { BashTable, Machine, remoteWord, ssh, until } from './ssh';

/** etcd's members. `on` is a member that stays, unless the action says otherwise. */
export type EtcdAction = { readonly on: Machine } &
  /** Only snapshots of the same name rotate each other away. */
  (
    | { readonly type: 'snapshot-etcd'; readonly name: string }
    /** Fails at once unless this one member is healthy. */
    | { readonly type: 'check-member' }
    /** Until every member is healthy. */
    | { readonly type: 'wait-for-etcd' }
    /** Until it has a leader. A member with a full database counts as unhealthy, but has one. */
    | { readonly type: 'wait-for-leader' }
    /** Drops the history of all keys, and gives this member's space back. Neither needs a write. */
    | { readonly type: 'reclaim-space' }
    | { readonly type: 'disarm-alarms' }
    | { readonly type: 'add-learner'; readonly name: string; readonly peerUrl: string }
    | { readonly type: 'promote-learner'; readonly peerUrl: string }
    /** A member that never started has no name yet, and is found by its URL. */
    | { readonly type: 'remove-member'; readonly name: string; readonly peerUrl?: string }
    /** On a new member: in its manifest, before it first starts. */
    | { readonly type: 'set-etcd-flag'; readonly flag: string; readonly value: string }
    /** On a removed member, which may be dead: stops it and sets its data aside. */
    | {
        readonly type: 'retire-member';
        readonly identity: Identity;
        readonly dataDir: string;
        readonly leftovers: Leftovers;
      }
  );

export const ETCDCTL = `${HOST_PATH.etcdCare} etcdctl`;
const LIST_MEMBERS = `${ETCDCTL} member list`;
const WAIT = `${HOST_PATH.etcdCare} wait`;

export const ETCD_BASH: BashTable<EtcdAction> = {
  'snapshot-etcd': ({ on, name }) => ssh(on, `${HOST_PATH.etcdCare} snapshot ${name}`),
  'check-member': ({ on }) => ssh(on, `${ETCDCTL} endpoint health`),
  'wait-for-etcd': ({ on }) => ssh(on, WAIT),
  'wait-for-leader': ({ on }) => ssh(on, until(`${ETCDCTL} get health`)),
  'reclaim-space': ({ on }) =>
    ssh(
      on,
      `revision=$(${ETCDCTL} get health -w fields | sed -n "s/^.Revision. : //p")`,
      `said=$(${ETCDCTL} compact --physical $revision --command-timeout 10m 2>&1) || echo "$said" | grep "has been compacted"`,
      `${ETCDCTL} defrag --command-timeout 10m`,
    ),
  'disarm-alarms': ({ on }) =>
    ssh(on, `! ${ETCDCTL} alarm list | grep CORRUPT || exit 1`, `${ETCDCTL} alarm disarm`, WAIT),
  'add-learner': ({ on, name, peerUrl }) => {
    const url = remoteWord(peerUrl);
    const add = `${ETCDCTL} member add ${remoteWord(name)} --learner --peer-urls ${url}`;
    return ssh(on, until(`${LIST_MEMBERS} | grep -F ${url} || ${add}`));
  },
  'promote-learner': ({ on, peerUrl }) =>
    ssh(
      on,
      `members=$(${LIST_MEMBERS})`,
      `id=$(echo "$members" | grep -F ${remoteWord(peerUrl)} | grep ", true$" | cut -d, -f1)`,
      until(`[ -z "$id" ] || ${ETCDCTL} member promote $id`),
      WAIT,
    ),
  'remove-member': ({ on, name, peerUrl }) => {
    // A successor may have the same URL, but has a name of its own.
    const marks = [
      ...(name === '' ? [] : [name]),
      ...(peerUrl === undefined ? [] : [`, ${peerUrl}`]),
    ];
    const find = `grep -F ${marks.map((mark) => `-e ${remoteWord(`, ${mark}, `)}`).join(' ')}`;
    return ssh(
      on,
      `find_id() { members=$(${LIST_MEMBERS}) && id=$(echo "$members" | ${find} | cut -d, -f1); }`,
      until(`find_id && { [ -z "$id" ] || ${ETCDCTL} member remove $id; }`),
      until(`${ETCDCTL} endpoint health`),
    );
  },
  'set-etcd-flag': ({ on, flag, value }) => {
    const edit = `s|--${flag}=[^"]*|--${flag}=${value.replace(/[|&\\]/g, '\\$&')}|`;
    return ssh(on, `sed -i ${remoteWord(edit)} ${ETCD_MANIFEST}`);
  },
  'retire-member': ({ on, identity, dataDir, leftovers }) => {
    const data = remoteWord(dataDir);
    return sshIfSame(
      on,
      identity,
      `[ ! -e ${ETCD_MANIFEST} ] || ${HOST_PATH.etcdCare} stop`,
      `[ ! -e ${data}/member ] || mv ${data}/member ${data}/member.removed-$(date +%s)`,
      ...clearLeftovers(leftovers),
    );
  },
};
