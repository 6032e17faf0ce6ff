import { normalizeLines } from '../../core/text';
import { HOST_PATH } from '../../model/host-paths';
import { FileSpec } from './file';
import { hostScript } from './script';

/**
 * The user's own commands as a script. Like any shell script of a host, it may hold placeholders,
 * and is then for root only. `option` names where the commands come from.
 */
export function hookFile(path: string, option: string, commands: readonly string[]): FileSpec {
  const body = normalizeLines(commands.join('\n'));
  return { path, mode: '0755', content: hostScript(`The commands of ${option}.`, body) };
}

/** A command that may need to reach beyond the cluster. */
export function withProxy(hasProxy: boolean, command: string): string {
  return hasProxy ? `${HOST_PATH.withProxy} ${command}` : command;
}
