import { ErrorContext, placeText } from '../../core/errors';
import { HOST_PATH, stampPath } from '../../model/host-paths';
import { HostSetup } from '../../synth/host/draft';
import { synthesizeFile } from '../../synth/host/file';
import { hookFile, withProxy } from '../../synth/host/hook';
import { HostOptions } from '../../synth/host/options';
import { TRUST_SCRIPT } from './ca-certificates';

const PHASES = {
  beforePackages: 'before-packages',
  beforeKubeadm: 'before-kubeadm',
  afterKubeadm: 'after-kubeadm',
} as const;

/** A power cut inside the hook's own apt-get would otherwise fail it at every later boot. */
const FINISH_DPKG = `[[ -e ${stampPath(PHASES.beforePackages)} ]] || dpkg --force-confold --configure -a || true`;

/** Runs the user's commands in their phase, and again when they change. */
export function hookSetup(
  place: ErrorContext,
  options: HostOptions,
  hook: keyof typeof PHASES,
): HostSetup {
  const commands = options[hook] ?? [];
  if (commands.length === 0) {
    return { files: [], steps: [] };
  }
  const field = `hosts.${hook}`;
  const phase = PHASES[hook];
  const path = scriptOf(phase);
  const file = {
    ...hookFile(path, field, commands),
    // Otherwise the same commands would not run if they came back.
    effects: { onRemove: [`rm -f ${stampPath(phase)}`] },
  };
  // Reports a bad placeholder now, under the name of its option.
  synthesizeFile(file, `${placeText(place)}: ${field}`);
  const run = `on_change ${phase} ${path} -- ${withProxy(!!options.proxy?.url, path)}`;
  const mayUseApt = hook === 'beforePackages' && options.os !== 'rhel';
  const body = mayUseApt ? `${FINISH_DPKG}\n${run}` : run;
  return {
    files: [file],
    steps: [{ phase, name: `run_${phase.replace('-', '_')}`, body, reads: [path] }],
  };
}

/**
 * How the install script begins. A plan runs it ahead of the bootstrap script, so it must see to
 * the proxy, the CAs and the hook itself. It shares the hook's stamp with `on_change`.
 */
export function beforeInstalling({ proxy, caCertificates, beforePackages }: HostOptions): string {
  const [hook, stamp] = [scriptOf(PHASES.beforePackages), stampPath(PHASES.beforePackages)];
  const runHook = `hook_sum=$(sha256sum ${hook} | sha256sum)
if ! grep -sqxF "$hook_sum" ${stamp}; then
  ${hook}
  mkdir -p ${HOST_PATH.state}
  echo "$hook_sum" >${stamp}
fi`;
  return [
    ...(proxy?.url ? [`# shellcheck source=/dev/null\nsource ${HOST_PATH.withProxy}`] : []),
    ...(caCertificates?.length ? [TRUST_SCRIPT] : []),
    ...(beforePackages?.length ? [runHook] : []),
  ]
    .map((lines) => `${lines}\n`)
    .join('');
}

function scriptOf(phase: string): string {
  return `${HOST_PATH.scripts}/${phase}.sh`;
}
