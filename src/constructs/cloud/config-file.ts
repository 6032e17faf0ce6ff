import { errorAt, ErrorContext, requireMatch } from '../../core/errors';
import { requireHostPath } from '../../core/paths';
import { ConfigFile, Mount } from './provider';

const FOLDER = '/etc/cloud-config';

/** A file that the library writes into a ConfigMap. It must hold no secret. */
export function generatedConfig(name: string, key: string, text: string): ConfigFile {
  return {
    path: `${FOLDER}/${key}`,
    mount: { path: FOLDER, volume: { name: 'config-map', configMap: { name } } },
    configMap: { name, data: { [key]: text } },
  };
}

export function secretConfig(secretName: string, key: string): ConfigFile {
  return { path: `${FOLDER}/${key}`, mount: secretMount(secretName, FOLDER) };
}

export function secretMount(secretName: string, path: string): Mount {
  return { path, volume: { name: 'secret', secret: { secretName } } };
}

/** Only the one file is mounted: /etc/kubernetes also holds the cluster's CA key. */
export function hostConfig(place: ErrorContext, hostPath: string): ConfigFile {
  const path = requireHostPath(place, 'cloud.hostConfigPath', hostPath);
  return { path, mount: { path, volume: { name: 'host-file', hostPath: { path, type: 'File' } } } };
}

/** Refuses options that would be ignored because the config file comes from elsewhere. */
export function requireAlone(
  place: ErrorContext,
  field: string,
  others: Record<string, unknown>,
): void {
  const ignored = Object.keys(others).find((name) => others[name] !== undefined);
  if (ignored) {
    throw errorAt(place, `cloud.${ignored} has no effect beside cloud.${field}. Remove one.`);
  }
}

type IniSettings = Record<string, string | string[] | undefined>;

/** One section of a file for Go's gcfg. A list repeats its key. Empty if nothing is set. */
export function iniSection(
  place: ErrorContext,
  section: string,
  settings: IniSettings,
  overrides: IniSettings = {},
): string {
  const lines = Object.entries({ ...settings, ...overrides }).flatMap(([key, values]) => {
    const remedy = 'Use letters, digits and "-", and begin with a letter.';
    requireMatch(place, 'a key of cloud.config', key, /^[A-Za-z][A-Za-z0-9-]*$/, remedy);
    return [values ?? []].flat().map((value) => `${key} = ${iniValue(place, key, `${value}`)}\n`);
  });
  return lines.length === 0 ? '' : `[${section}]\n${lines.join('')}`;
}

function iniValue(place: ErrorContext, key: string, value: string): string {
  requireMatch(place, `the setting ${key}`, value, /^\P{Cc}*$/u, 'Use one line of text.');
  return `"${value.replace(/["\\]/g, '\\$&')}"`;
}
