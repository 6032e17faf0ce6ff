// Turns a file's `restarts` and `onChange` into steps of the bootstrap script. Each step keeps a
// checksum of its files on the host, and acts only when that differs.
import { posix } from 'node:path';
import { unique } from '../../core/collections';
import { nonEmpty } from '../../core/data';
import { ErrorContext, invalid } from '../../core/errors';
import { isUnitName } from '../../core/names';
import { FileEffects, stepChecksum } from '../../model/effects';
import { HOST_PATH, stampPath } from '../../model/host-paths';
import { HostDraft } from '../../synth/host/draft';
import { hookFile, withProxy } from '../../synth/host/hook';
import { unitPath } from '../../synth/host/systemd';

/** What a user's file asks for when it changes. */
interface Reactions {
  readonly path: string;
  /** With their suffixes. */
  readonly units: string[];
  readonly commands: string[];
}

const UNIT_SUFFIX = /\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)$/;

export function withUnitSuffix(unit: string): string {
  return UNIT_SUFFIX.test(unit) ? unit : `${unit}.service`;
}

export function reactionsOf(
  place: ErrorContext,
  props: { path: string; restarts?: string[]; onChange?: string[] },
): Reactions {
  const texts = (
    field: 'restarts' | 'onChange',
    example: string,
    isValid: (text: string) => boolean,
  ): string[] => {
    const list = props[field] ?? [];
    if (!list.every(isValid)) {
      throw invalid(place, field, list, `Use a list of ${example}.`);
    }
    return list;
  };
  const units = texts('restarts', 'systemd units, such as ["containerd.service"]', isUnitName);
  return {
    path: props.path,
    units: unique(units.map(withUnitSuffix)),
    commands: texts(
      'onChange',
      'commands, such as ["sysctl --system"]',
      (text) => text.trim() !== '',
    ),
  };
}

/** A stamp that outlived the file would keep it from taking effect when it comes back. */
export function removalEffects({ path, units, commands }: Reactions): FileEffects | undefined {
  const steps = [...(commands.length > 0 ? [commandStep(path)] : []), ...units.map(restartStep)];
  const stamps = steps.map(stampPath);
  return steps.length > 0
    ? { onRemove: [`rm -f ${stamps.join(' ')}`], restartsOnRemove: nonEmpty(units) }
    : undefined;
}

export function addReactions(host: HostDraft, { path, units, commands }: Reactions): void {
  if (commands.length > 0) {
    const name = commandStep(path);
    const script = `${HOST_PATH.scripts}/${name.replaceAll('_', '-')}.sh`;
    host.addFile(hookFile(script, `onChange for ${path}`, commands));
    host.addStep({
      phase: 'file-commands',
      name,
      body: `on_change ${name} ${path} ${script} -- ${withProxy(host.files.has(HOST_PATH.withProxy), script)}`,
      reads: [path, script],
    });
  }
  for (const unit of units) {
    // One step for each unit, however many of its files change together.
    const name = restartStep(unit);
    const reads = [...(host.takeStep(name)?.reads ?? []), path];
    const restart = reads.includes(unitPath(unit))
      ? `restart_unit ${unit}`
      : `sh -c 'systemctl daemon-reload && systemctl restart ${unit}'`;
    host.addStep({
      phase: 'file-restarts',
      name,
      body: `on_change ${name} ${reads.join(' ')} -- \\\n  ${restart}`,
      reads,
      restarts: [unit],
    });
  }
}

function commandStep(path: string): string {
  return stepName('on_change', posix.basename(path), path);
}

function restartStep(unit: string): string {
  return stepName('restart', unit, unit);
}

/** The hash keeps apart what differs only in a folder or in punctuation. */
function stepName(verb: string, label: string, identity: string): string {
  return `${verb}_${label.replace(/\W/g, '_').slice(0, 40)}_${stepChecksum(identity).slice(0, 6)}`;
}
