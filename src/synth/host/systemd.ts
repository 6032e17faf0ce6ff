import { ErrorContext } from '../../core/errors';
import { MARKER } from '../../core/marker';
import { HOST_PATH } from '../../model/host-paths';
import { DeclaredHost } from './host';
import { BootstrapStep, hostScript } from './script';

/** The sections of a unit file. A list repeats its key. Values are never users' free text. */
export type UnitSections = Record<string, Record<string, string | string[] | undefined>>;

export interface Unit {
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
  return `/etc/systemd/system/${name}`;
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

export function addUnit(
  place: ErrorContext,
  host: DeclaredHost,
  { name, sections, phase, reads }: Unit,
): void {
  host.addFile(place, { path: unitPath(name), content: unitText(sections) });
  if (phase) {
    const files = [unitPath(name), ...(reads ?? [])].join(' ');
    host.addStep({
      phase,
      name: `start_${shellName(name)}`,
      body: `on_change ${name} ${files} -- \\\n  retry "start ${name}" restart_unit ${name}`,
    });
  }
}

export interface Watcher {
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
    script: `/usr/local/sbin/restart-${subject}-on-change.sh`,
    service: unitPath(`${subject}-files.service`),
    path: unitPath(`${subject}-files.path`),
    stamp: `${HOST_PATH.state}/${subject}-files.sha256`,
  };
}

/** Restarts something when the content of its files changes, whoever changes them. */
export function addWatcher(place: ErrorContext, host: DeclaredHost, watcher: Watcher): void {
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
  const content = hostScript(`Restarts ${subject} if its files have changed.`, body);
  host.addFile(place, { path: script, mode: '0755', content });
  host.addStep({
    phase,
    name: `refresh_${shellName(subject)}`,
    body: `retry "start ${subject} with its files" ${script}`,
  });
  addUnit(place, host, {
    name: `${subject}-files.service`,
    sections: {
      Unit: { Description: `Restart ${subject} if its files have changed` },
      Service: { Type: 'oneshot', ExecStartPre: `sleep ${delaySeconds}`, ExecStart: script },
    },
  });
  addUnit(place, host, {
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
