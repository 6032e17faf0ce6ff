// Looks at a running cluster without changing it: the described hosts, the folders that the
// control planes keep, the Nodes, and through those the machines of the pools.
import { ownValue } from '../../core/collections';
import { mapConcurrently } from '../../core/concurrency';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { HostRole } from '../../model/record';
import { TAINT_KEY } from '../../upstream/defaults';
import { Machine, machineOf } from '../plan/actions/ssh';
import { SecretsFile } from '../secrets/secrets-file';
import { Api, ApiNode } from './api';
import { Connections, LoginError } from './connections';
import { differingFiles } from './drift';
import { Facts, factsAbout } from './facts';
import { FolderStore } from './folder-store';
import { Expectations, Standing, standingOf } from './standing';

/** One machine, and what was found there. */
export interface Found {
  /** As the wanted folder describes it. For a machine of a pool that goes, as an earlier one does. */
  readonly host: Host;
  readonly standing: Standing;
  /** Absent when we did not get in. */
  readonly facts?: Facts;
  /** Why it cannot be used, with the remedy. */
  readonly problem?: string;
}

export interface Survey {
  readonly cluster: ClusterFolder;
  readonly store: FolderStore;
  /** The described hosts in their order, and then the machines of pools. */
  readonly machines: Found[];
  /** These two are absent when no API server is ready. */
  readonly api?: Api;
  readonly nodes?: ApiNode[];
  /** The Nodes that no folder accounts for. */
  readonly foreignNodes: string[];
}

export interface SurveyOptions {
  readonly secrets?: SecretsFile;
  readonly from?: ClusterFolder;
  readonly adopt?: boolean;
  /** Called with the control planes and members that are ours or blank, before anything that counts is read. */
  readonly lock?: (machines: Machine[]) => Promise<void>;
}

export const HOSTS_AT_ONCE = 20;

export async function survey(
  connections: Connections,
  cluster: ClusterFolder,
  options: SurveyOptions,
): Promise<Survey> {
  const { model } = cluster;
  const described = namedHosts(model);
  const look = (host: Host, folders: readonly ClusterFolder[]): Promise<Probe> =>
    probe(connections, model, host, folders);

  // Which files there are to look at is in the folders, which only a control plane of ours may supply.
  const first = await mapConcurrently(
    [...model.hostsWithRole('control-plane'), ...model.hostsWithRole('etcd')],
    HOSTS_AT_ONCE,
    (host) => look(host, []),
  );
  const expected = {
    cluster: model,
    ...authoritiesOf(first, options),
    leaving: new Set<string>(),
    adopts: options.adopt ?? false,
  };
  const known = first.map((each) => judge(each, expected)).filter(({ problem }) => !problem);
  await options.lock?.(known.map(({ host }) => machineOf(host)));
  const controlPlanes = known.filter(
    (found) => found.host.role === 'control-plane' && isInCluster(found),
  );
  const store = await FolderStore.read(
    connections,
    controlPlanes.map(({ host }) => machineOf(host)),
  );
  const folders = [cluster, ...(options.from ? [options.from] : []), ...store.all];
  const earlier = [options.from, store.current, ...store.started].flatMap((folder) =>
    Object.keys(folder?.record.hosts ?? {}),
  );
  const leaving = new Set(earlier.filter((name) => !model.hosts.has(name)));
  const machines = await mapConcurrently(described, HOSTS_AT_ONCE, async (host) => {
    // A login that has failed is not waited for twice.
    const failed = first.find((each) => each.host === host && each.error);
    return judge(failed ?? (await look(host, folders)), { ...expected, leaving });
  });

  const { api, nodes } = await askApi(connections, machines);
  const named = new Set([...leaving, ...described.map((host) => machineOf(host).named?.node)]);
  const unnamed = (nodes ?? []).filter(({ name }) => !named.has(name));
  const pooled = await mapConcurrently(unnamed, HOSTS_AT_ONCE, async (node) => {
    const pools = poolsOf(node, folders);
    return pools.length === 0
      ? undefined
      : judge(inItsPool(await look(pools[0], folders), pools), expected);
  });
  machines.push(...pooled.flatMap((found) => found ?? []));
  const foreignNodes = unnamed.filter((_, index) => !pooled[index]).map(({ name }) => name);
  return { cluster, store, machines, api, nodes, foreignNodes };
}

/** The control planes, workers and etcd members: every host that is one machine. */
export function namedHosts({ hosts }: ClusterModel): Host[] {
  return [...hosts.values()].filter(({ role }) => role && role !== 'pool');
}

export function isInCluster({ standing }: Found): boolean {
  return standing === 'member' || standing === 'joining';
}

export function foundAs({ machines }: Survey, ...roles: HostRole[]): Found[] {
  return machines.filter(({ host }) => host.role && roles.includes(host.role));
}

interface Probe {
  readonly host: Host;
  readonly facts?: Facts;
  readonly error?: LoginError;
}

async function probe(
  connections: Connections,
  cluster: ClusterModel,
  host: Host,
  folders: readonly ClusterFolder[],
): Promise<Probe> {
  // A pool's machine may turn out to be of another pool.
  const descriptions = folders.flatMap(({ record }) =>
    host.machine
      ? Object.values(record.hosts).filter(({ role }) => role === 'pool')
      : (ownValue(record.hosts, host.name) ?? []),
  );
  try {
    return {
      host,
      facts: await factsAbout(
        connections,
        cluster,
        host,
        [host.record, ...descriptions],
        folders.length > 0,
      ),
    };
  } catch (error) {
    if (error instanceof LoginError) {
      return { host, error };
    }
    throw error;
  }
}

function judge({ host, facts, error }: Probe, expected: Expectations): Found {
  return facts
    ? { host, facts, ...standingOf(host, facts, expected) }
    : { host, standing: error?.isUnreachable ? 'unreachable' : 'refused', problem: error?.message };
}

/** Without a secrets file, the first control plane that runs is taken to have the cluster's CA. */
function authoritiesOf(
  controlPlanes: readonly Probe[],
  { secrets }: SurveyOptions,
): Pick<Expectations, 'authorities' | 'authoritySource'> {
  const witness = controlPlanes.find(({ facts }) => facts?.nodeCa);
  return secrets
    ? {
        authorities: { cluster: secrets.ca.cluster?.crt, etcd: secrets.ca.etcd?.crt },
        authoritySource: secrets.place,
      }
    : {
        authorities: { cluster: witness?.facts?.nodeCa },
        authoritySource: witness?.host.name ?? '',
      };
}

async function askApi(
  connections: Connections,
  machines: readonly Found[],
): Promise<Pick<Survey, 'api' | 'nodes'>> {
  const ready = machines.find((found) => isInCluster(found) && found.facts?.isApiReady);
  const api = ready && new Api(connections, machineOf(ready.host));
  // Its own server is ready, but the endpoint may be down.
  const nodes = await api?.nodes().catch(() => undefined);
  return nodes ? { api, nodes } : {};
}

/** The pools whose labels the node has, the likeliest first, each standing for that one machine. */
function poolsOf({ name, address, labels }: ApiNode, folders: readonly ClusterFolder[]): Host[] {
  if (address === undefined || TAINT_KEY.controlPlane in labels) {
    return [];
  }
  const labelsOf = ({ node }: Host): [string, string][] => [...(node?.labels ?? [])];
  return folders
    .flatMap(({ model }) => model.hostsWithRole('pool'))
    .filter((pool) => labelsOf(pool).every(([key, value]) => labels[key] === value))
    .sort((a, b) => labelsOf(b).length - labelsOf(a).length)
    .map((pool) => ({
      ...(folders[0].model.hosts.get(pool.name) ?? pool),
      machine: { address, node: name },
    }));
}

/** Labels may not tell pools apart. The machine's record does, or else its files. */
function inItsPool(probed: Probe, pools: readonly Host[]): Probe {
  const { facts } = probed;
  const host =
    pools.find(({ name }) => name === facts?.record?.host) ??
    pools.find((pool) => facts && differingFiles(pool, facts).length === 0);
  return { ...probed, host: host ?? probed.host };
}
