import { InputError } from '../../core/errors';
import { shellWord } from '../../core/shell';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { machineOf } from '../plan/actions/ssh';
import { SHARED_KEY_FILES, SharedKeys } from '../secrets/shared-keys';
import { Connections, placeOf } from './connections';

/** The keys that all control planes share, from the first one that has them. */
export function fetchSharedKeys({
  model,
}: ClusterFolder): Promise<{ host: string; keys: SharedKeys }> {
  return Connections.during(async (connections) => {
    const problems: string[] = [];
    for (const host of model.hostsWithRole('control-plane')) {
      try {
        const keys = await sharedKeysOn(connections, model, host);
        if (keys['sa.key']) {
          return { host: host.name, keys };
        }
        problems.push(`${placeOf(machineOf(host))} has no ${model.certificatesDir}/sa.key.`);
      } catch (error) {
        problems.push((error as Error).message);
      }
    }
    throw new InputError(['no control plane gave its keys.', ...problems].join('\n'));
  });
}

export async function sharedKeysOn(
  connections: Connections,
  { certificatesDir }: ClusterModel,
  host: Host,
): Promise<SharedKeys> {
  const commands = SHARED_KEY_FILES.map((name) => [
    name,
    `cat ${shellWord(`${certificatesDir}/${name}`)}`,
  ]);
  const answers = await connections.ask(machineOf(host), Object.fromEntries(commands));
  return Object.fromEntries(Object.entries(answers).filter(([, text]) => text !== ''));
}
