import { visible } from '../../core/text';
import { count } from '../../core/wording';
import { Host } from '../../model/host';
import { HostRole } from '../../model/record';
import { nameOf } from '../plan/actions/ssh';
import { section } from '../plan/format/text';
import { Standing } from '../remote/standing';

/** These are the keys of the JSON. */
export interface StatusReport {
  readonly cluster: string;
  /** In sync and healthy: there is no problem. */
  readonly ok: boolean;
  readonly hosts: HostStatus[];
  readonly pools: PoolStatus[];
  readonly problems: Problem[];
}

export interface HostStatus {
  readonly name: string;
  readonly role?: HostRole;
  readonly address?: string;
  readonly standing: Standing;
  readonly kubeletVersion?: string;
  readonly controlPlaneVersion?: string;
  readonly certificates: { readonly path: string; readonly daysLeft: number }[];
  readonly lastSnapshot?: { readonly path: string; readonly ageSeconds: number };
  readonly etcd?: { readonly healthy: boolean; readonly bytes?: number; readonly alarms: string[] };
}

export interface PoolStatus {
  readonly name: string;
  readonly machines: number;
  readonly canJoin: boolean;
  /** The id of its own token. Absent when it joins with the shared one. */
  readonly token?: string;
  /** Absent for a token that does not expire. */
  readonly tokenExpires?: string;
}

export interface Problem {
  readonly id: string;
  /** `null` for the cluster as a whole. */
  readonly host: string | null;
  readonly message: string;
  readonly remedy: string;
}

export function problem(
  id: string,
  host: Host | undefined,
  message: string,
  remedy: string,
): Problem {
  return { id, host: host ? nameOf(host) : null, message, remedy };
}

export function runApply(flags: string = ''): string {
  return `Run "cdk8s-kubeadm apply"${flags && ` with ${flags}`}.`;
}

export function statusText({ cluster, ok, hosts, pools, problems }: StatusReport): string {
  const lines = [
    ...section('Hosts', hosts.map(hostLine)),
    ...section('Pools', pools.map(poolLine)),
    ...section(
      'Problems',
      problems.flatMap(({ host, message, remedy }) => [
        `- ${host === null ? '' : `${host}: `}${message}`,
        `  ${remedy}`,
      ]),
    ),
    ok
      ? `"${cluster}" is in sync and healthy.`
      : `"${cluster}" has ${count(problems.length, 'problem')}.`,
  ];
  return `${lines.map(visible).join('\n')}\n`;
}

function hostLine({
  name,
  role,
  standing,
  kubeletVersion,
  certificates,
  lastSnapshot,
  etcd,
}: HostStatus): string {
  const parts = [
    role,
    standing !== 'member' && standing,
    standing === 'member' && kubeletVersion && `Kubernetes ${kubeletVersion}`,
    certificates.length > 0 &&
      `certificates good for ${count(Math.min(...certificates.map(({ daysLeft }) => daysLeft)), 'day')}`,
    etcd &&
      `etcd ${etcd.healthy ? 'healthy' : 'not healthy'}${etcd.bytes ? ` at ${Math.ceil(etcd.bytes / 2 ** 20)} MiB` : ''}`,
    etcd &&
      (lastSnapshot
        ? `last snapshot ${(lastSnapshot.ageSeconds / 3600).toFixed(1)} h ago`
        : 'no snapshot'),
  ];
  return `${name}: ${parts.filter(Boolean).join(', ')}`;
}

function poolLine({ name, machines, canJoin, token, tokenExpires }: PoolStatus): string {
  const how = token ? ` with the token ${token}` : tokenExpires ? ` until ${tokenExpires}` : '';
  return `${name}: ${count(machines, 'machine')}, more ${canJoin ? `can join${how}` : 'cannot join'}`;
}
