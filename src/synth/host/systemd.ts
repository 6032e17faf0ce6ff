import { MARKER } from '../../core/marker';
import { HOST_PATH, stampPath } from '../../model/host-paths';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { HostDraft } from './draft';
import { BootstrapStep, scriptFile } from './script';

/** The sections of a unit file. A list repeats its key. Values are never users' free text. */
type UnitSections = Record<string, Record<string, string | string[] | undefined>>;

interface Unit {
  /** With its suffix, such as `example.service`. */
  readonly name: string;
  readonly sections: UnitSections;
  /** When the bootstrap script starts it. Without one, only another unit does. */
  readonly phase?: BootstrapStep['phase'];
  /** Other files whose change makes the bootstrap script restart it. */
  readonly reads?: readonly string[];
}

export const AT_BOOT: UnitSections = { Install: { WantedBy: 'multi-user.target' } };

export function unitPath(name: string): string {
  return `${DEFAULT_PATH.systemdUnits}/${name}`;
}

export function unitText(sections: UnitSections): string {
  const blocks = Object.entries(sections).map(([section, settings]) => {
    const lines = Object.entries(settings).flatMap(([key, values]) =>
      [values ?? []].flat().map((value) => `${key}=${value}\n`),
    );
    return `[${section}]\n${lines.join('')}`;
  });
  return `${MARKER}\n${blocks.join('\n')}`;
}

export function addUnit(host: HostDraft, { name, sections, phase, reads }: Unit): void {
  host.addFile({ path: unitPath(name), content: unitText(sections), effects: {} });
  if (phase) {
    const files = [unitPath(name), ...(reads ?? [])];
    host.addStep({
      phase,
      name: `start_${shellName(name)}`,
      body: `on_change ${name} ${files.join(' ')} -- \\\n  retry "start ${name}" restart_unit ${name}`,
      reads: files,
      restarts: [name],
    });
  }
}

interface Watcher {
  /** What is restarted. It names the watcher's units and its script. */
  readonly subject: string;
  readonly files: readonly string[];
  /** Shell that restarts the subject. */
  readonly restart: string;
  /** Lets files that change together settle, and keeps hosts from restarting at one moment. */
  readonly delaySeconds: number;
  readonly phase: BootstrapStep['phase'];
}

/** What a watcher leaves on a host. */
export function watcherFiles(
  subject: string,
): Record<'script' | 'service' | 'path' | 'stamp', string> {
  return {
    script: `${HOST_PATH.scripts}/restart-${subject}-on-change.sh`,
    service: unitPath(`${subject}-files.service`),
    path: unitPath(`${subject}-files.path`),
    stamp: stampPath(`${subject}-files`),
  };
}

/** Restarts something when the content of its files changes, whoever changes them. */
export function addWatcher(host: HostDraft, watcher: Watcher): void {
  const { subject, files, restart, delaySeconds, phase } = watcher;
  const { script, stamp } = watcherFiles(subject);
  const body = `
exec 9>>${stamp}
flock 9
sum=$(cat ${files.join(' ')} | sha256sum)
if [[ $(<${stamp}) != "$sum" ]]; then
  ${restart}
  echo "$sum" >${stamp}
fi`;
  const file = scriptFile(script, `Restarts ${subject} if its files have changed.`, body);
  host.addFile({ ...file, effects: { rerunsBootstrap: true } });
  host.addStep({
    phase,
    name: `refresh_${shellName(subject)}`,
    body: `retry "start ${subject} with its files" ${script}`,
    reads: files,
    restarts: [subject],
  });
  addUnit(host, {
    name: `${subject}-files.service`,
    sections: {
      Unit: { Description: `Restart ${subject} if its files have changed` },
      Service: { Type: 'oneshot', ExecStartPre: `sleep ${delaySeconds}`, ExecStart: script },
    },
  });
  addUnit(host, {
    name: `${subject}-files.path`,
    phase,
    sections: {
      Unit: { Description: `Watch the files of ${subject}` },
      Path: { PathChanged: [...files] },
      ...AT_BOOT,
    },
  });
}

function shellName(name: string): string {
  return name.replace(/\W/g, '_');
}
