import { ClusterModel } from '../../model/cluster';
import { commaList, Flag } from '../../model/flags';
import { Program } from '../../model/program';
import { canonicalHost, HttpUrl, parseHttpUrl, urlText } from '../../model/urls';

/** The members that are static pods of their own, as opposed to kubeadm's. */
export function membersOf(cluster: ClusterModel): Program[] {
  return cluster.programsNamed('etcd').filter(({ startedBy }) => startedBy === 'pod');
}

export function nameOf({ flags }: Program): string {
  return flags.value('name') ?? 'default';
}

export function canonicalUrl(text: string): string {
  const url = parseHttpUrl(text);
  return url ? urlText({ ...url, host: canonicalHost(url.host) }) : text;
}

export function peersIn(flag: Flag | undefined): { name: string; url: string }[] {
  return commaList(flag?.value).map((item) => {
    const [name, ...url] = item.split('=');
    return { name, url: canonicalUrl(url.join('=')) };
  });
}

export function urlsOf({ flags }: Program, flag: string): string[] {
  return commaList(flags.value(flag)).map(canonicalUrl);
}

export function httpUrlsOf(etcd: Program, flag: string): HttpUrl[] {
  return commaList(etcd.flags.value(flag)).flatMap((text) => parseHttpUrl(text) ?? []);
}

export function isInitialMember({ flags }: Program): boolean {
  return flags.value('initial-cluster-state') !== 'existing';
}

/** kubeadm's own pods, copied from control planes, each list only the members before them. */
export function externalMembersOf(cluster: ClusterModel): Program[] {
  return cluster.hasStackedEtcd ? [] : membersOf(cluster);
}
