// The init node installs the unattended releases by itself. `apply` only restarts and awaits that.
import { Refusal } from '../../core/errors';
import { listed } from '../../core/wording';
import { ADD_ONS_UNIT } from '../../model/helm';
import { Host } from '../../model/host';
import { HOST_PATH } from '../../model/host-paths';
import { isInFolder } from '../../model/layout';
import { machineOf } from '../plan/actions/ssh';
import { RenderedHosts, scriptThatWrites } from '../remote/rendered';
import { Survey } from '../remote/survey';
import { within } from './poll';
import { refuseFor } from './refuse';
import { Session } from './session';
import { Step, stepOn, task } from './step';

const { addOnInstaller, addOnsPending, bootstrapFolder } = HOST_PATH;

/** The init node, if it has yet to finish with the add-ons. */
export function unfinishedInstaller({ machines, store }: Survey): Host | undefined {
  const found = machines.find(
    ({ host, facts }) =>
      facts?.addOns === 'pending' ||
      (store.isCreating && facts?.addOns === undefined && host.files.has(addOnInstaller)),
  );
  if (found && !found.host.files.has(addOnInstaller)) {
    refuseFor([
      `${found.host.name} is still installing add-ons, and this change would take them away from it. Wait, and see "journalctl -u ${ADD_ONS_UNIT}" there. To give up on them, run "systemctl stop ${ADD_ONS_UNIT}; rm ${addOnsPending}" there.`,
    ]);
  }
  return found?.host;
}

/** No other step sends the files of the first boot again, and a fix may be in them. */
export function restartInstaller(
  { connections }: Session,
  rendered: RenderedHosts,
  on: Host,
): Step {
  const files = rendered.filesOf(on.name).filter(({ path }) => isInFolder(path, bootstrapFolder));
  return stepOn(on, 'Go on installing the add-ons', [
    task('start the installer', async () => {
      await connections.run(machineOf(on), 'sh', scriptThatWrites(files));
      await connections.run(machineOf(on), `bash ${addOnInstaller} --start`);
    }),
  ]);
}

/** Not where a hook could be waiting for a pool's machine or a pod network, which come later. */
export function awaitInstaller(
  { connections, options }: Session,
  { cluster: { model } }: Survey,
  on: Host,
  hasNetwork: boolean,
): Step[] {
  const names = model.record?.helmReleases?.flatMap((each) => (each.unattended ? each.name : []));
  const hasOnlyPools =
    model.hostsWithRole('pool').length > 0 && model.hostsWithRole('worker').length === 0;
  if (!names?.length || !hasNetwork || hasOnlyPools) {
    return [];
  }
  const run = (script: string): Promise<string> => connections.run(machineOf(on), script);
  const isDone = async (): Promise<boolean> =>
    (await run(`[ -e ${addOnsPending} ] || echo done`)).includes('done');
  const wait = task('wait for the add-ons', async () => {
    if (!(await within(options.timeout, isDone))) {
      const log = await run(`journalctl -u ${ADD_ONS_UNIT} -n 8 -o cat --no-pager`);
      throw new Refusal(
        `${ADD_ONS_UNIT} is not done after ${options.timeout} s, and goes on.\n${log}`,
      );
    }
  });
  return [stepOn(on, `Wait until it has installed ${listed(names)}`, [wait])];
}
