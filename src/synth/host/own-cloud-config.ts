// The user's cloud-config is one of the host's files, so that `render` fills its placeholders and
// `plan` shows its changes as it does for any other.
import { load } from 'js-yaml';
import { Data } from '../../core/data';
import { ErrorContext, invalid } from '../../core/errors';
import { memoize } from '../../core/memoize';
import { dump, withoutDocumentEnd } from '../../core/yaml';
import { HOST_PATH } from '../../model/host-paths';
import { FileSpec } from './file';
import { UserDataFile } from './user-data';

/** As YAML text, with the entries of the two lists that the library also adds to. */
interface OwnCloudConfig {
  readonly settings: string;
  readonly writeFiles: string;
  readonly commands: unknown[];
}

const NONE: OwnCloudConfig = { settings: '', writeFiles: '', commands: [] };

export function cloudConfigFile(place: ErrorContext, config: Data): FileSpec {
  for (const key of ['write_files', 'runcmd']) {
    if (!Array.isArray(config[key] ?? [])) {
      throw invalid(place, `hosts.cloudConfig.${key}`, config[key], 'Use a list.');
    }
  }
  return { path: HOST_PATH.cloudConfig, content: [config], effects: { firstBootOnly: true } };
}

/** The user's cloud-config, and the files that the machine is to write. */
export function splitCloudConfig(
  files: readonly UserDataFile[],
): [OwnCloudConfig, readonly UserDataFile[]] {
  const own = files.find(({ path }) => path === HOST_PATH.cloudConfig);
  return own ? [parse(own.text), files.filter((file) => file !== own)] : [NONE, files];
}

const parse = memoize((text: string): OwnCloudConfig => {
  const { write_files: files, runcmd, ...settings } = load(text) as Data;
  const yamlOf = (value: object): string =>
    Object.keys(value).length > 0 ? withoutDocumentEnd(dump(value)) : '';
  return {
    settings: yamlOf(settings),
    writeFiles: yamlOf((files ?? []) as object),
    commands: (runcmd ?? []) as unknown[],
  };
}, String);
