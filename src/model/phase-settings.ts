import { isDeepStrictEqual } from 'node:util';
import { HOST_PATH } from './host-paths';
import { Node } from './node';
import { Document } from './read/value';

/**
 * The InitConfiguration that `kubeadm-phase` makes of a joining control plane's settings, which
 * have no kind of their own. What only repeats the JoinConfiguration is left out, so that a
 * mistake there is reported once.
 */
export function phaseConfigOf({ host, document: join, apiEndpoint }: Node): Document | undefined {
  const [settings] = host?.documents(HOST_PATH.phaseSettings) ?? [];
  if (!settings?.data) {
    return undefined;
  }
  const own = settings.entries.filter(
    ({ key, raw }) =>
      !isDeepStrictEqual(raw, (key === 'localAPIEndpoint' ? apiEndpoint : join.get(key)).raw),
  );
  const raw = {
    apiVersion: join.get('apiVersion').raw,
    kind: 'InitConfiguration',
    ...Object.fromEntries(own.map((entry) => [entry.key, entry.raw])),
  };
  return new Document(raw, (path) => settings.locate(path), settings.file);
}
