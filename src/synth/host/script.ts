import { MARKER } from '../../core/marker';
import { memoize } from '../../core/memoize';
import { stepChecksum, StepEffects } from '../../model/effects';
import { HOST_PATH } from '../../model/host-paths';
import { HostRole } from '../../model/record';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { FileSpec } from './file';

/** The order in which a host comes up. */
const PHASES = [
  'before-packages',
  'packages',
  'kernel',
  'firewall',
  'runtime',
  'file-commands',
  'file-restarts',
  'etcd',
  'before-kubeadm',
  'kubeadm',
  'after-kubeadm',
  'manifests',
] as const;

/** One function of a host's bootstrap script. It must be safe to run again. */
export interface BootstrapStep {
  readonly phase: (typeof PHASES)[number];
  /** The name of the shell function. */
  readonly name: string;
  /** Bash, under `set -euo pipefail`. It may call the functions of the preamble. */
  readonly body: string;
  /** It does nothing on a host that is in its cluster, so a change to it needs no step of a plan. */
  readonly firstBootOnly?: boolean;
  /** The files whose change it acts on. */
  readonly reads?: readonly string[];
  /** What it then restarts. */
  readonly restarts?: readonly string[];
}

/** Where `--prepare` stops: the host has all that it needs, and nothing of the cluster runs yet. */
const PREPARED_BEFORE: Partial<Record<HostRole, BootstrapStep['phase']>> = {
  'control-plane': 'kubeadm',
  etcd: 'etcd',
};

/**
 * User data has no room for comments, so they are here.
 *
 * - `retry WHAT COMMAND...`: machines boot together, so what this one needs may not be up yet.
 *   It writes to standard output, so as to end when nobody reads that. After a killed `apply`, a shared
 *   ssh connection closes only that stream, and every try would die of it while holding the lock.
 * - `on_change NAME PATH... -- COMMAND...` runs the command unless it already ran with these files.
 */
const PREAMBLE = `#!/bin/bash
${MARKER} Safe to run again.
set -euo pipefail

STATE=${HOST_PATH.state}
DEADLINE=\${BOOTSTRAP_TIMEOUT:-1800}

log() { printf 'bootstrap: %s\\n' "$*" >&2; }
fail() { log "$*"; exit 1; }

retry() {
  until "\${@:2}"; do
    ((SECONDS < DEADLINE)) || fail "could not $1 within $DEADLINE s. Fix the error above and run $0 again."
    log "could not $1 yet; trying again" 2>&1
    sleep 3
  done
}

on_change() {
  local stamp=$STATE/$1.sha256 paths=() sum
  shift
  while [[ $1 != -- ]]; do
    [[ ! -e $1 ]] || paths+=("$1")
    shift
  done
  sum=$(find -L /dev/null "\${paths[@]}" -type f -exec sha256sum {} + | sort | sha256sum)
  [[ -f $stamp && $(<"$stamp") == "$sum" ]] && return
  "\${@:2}"
  echo "$sum" >"$stamp"
}

restart_unit() { systemctl daemon-reload && systemctl enable --quiet "$1" && systemctl restart "$1"; }
`;

const MAIN = `((EUID == 0)) || fail "run this as root"
mkdir -p "$STATE"
exec 9<"$STATE"
flock --wait "$DEADLINE" 9 || fail "another run of $0 has not finished"
`;

const RECORD = HOST_PATH.record.replace(HOST_PATH.state, '$STATE');

/**
 * Records the files that the host was given, before any step changes them. The glob covers
 * containerd, kubernetes, modules-load.d, sysctl.d and systemd, and matches though some are missing.
 * The rename keeps a run that is killed from leaving half a record.
 */
const WRITE_RECORD = `[[ -e ${RECORD} ]] || (
  umask 077
  find -H /etc/[ckms][ouy]* ${HOST_PATH.scripts} -type f -exec sha256sum {} + >${RECORD}.new
  mv ${RECORD}.new ${RECORD}
)
`;

const RESUME_UNIT = 'bootstrap-node.service';
const RESUME_SETTINGS = [
  '[Unit]',
  `ConditionPathExists=${HOST_PATH.unfinished}`,
  'Wants=network-online.target',
  'After=network-online.target',
  '[Service]',
  `ExecStart=${HOST_PATH.bootstrapScript}`,
  '[Install]',
  'WantedBy=multi-user.target',
];

/** Puts on disk what was written so far, which must come before a stamp that vouches for it. */
export const FLUSH = 'sync -f /etc /usr /var';

/**
 * cloud-init runs the script only once, so a host that is in no cluster has its later boots run it.
 * `--prepare` must not lead to a whole run.
 */
const RESUME_AT_BOOT = `if [[ $# == 0 && ! -e ${DEFAULT_PATH.kubeletKubeconfig} ]]; then
  unit=${DEFAULT_PATH.systemdUnits}/${RESUME_UNIT}
  [[ -s $unit ]] || echo '${RESUME_SETTINGS.join('\n')}' >$unit
  systemctl enable --quiet ${RESUME_UNIT}
  install -D <(echo) ${HOST_PATH.unfinished}
  ${FLUSH}
fi
`;

const FINISH = `rm -f ${HOST_PATH.unfinished}\nlog "done"\n`;

export function inBootOrder(steps: readonly BootstrapStep[]): BootstrapStep[] {
  return [...steps].sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase));
}

const checksumOf = memoize((body: string) => stepChecksum(indent(body)), String);

/** The script that runs the steps in the order given. Hosts with the same steps share one string. */
export const bootstrapScript = memoize(
  ({ steps, role }: { steps: readonly BootstrapStep[]; role?: HostRole }): string => {
    const functions = steps.map(({ name, body }) => `${name}() {\n${indent(body)}\n}\n`);
    const calls = steps.map(({ name }) => name);
    const stop = role && PREPARED_BEFORE[role];
    if (stop) {
      const prepared = steps.filter(({ phase }) => PHASES.indexOf(phase) < PHASES.indexOf(stop));
      calls.splice(prepared.length, 0, '[[ ${1:-} != --prepare ]] || exit 0');
    }
    // A script for a host of no role only adds to a machine that something else has set up.
    const main = role ? [RESUME_AT_BOOT, ...calls, FINISH] : [...calls, 'log "done"\n'];
    return [PREAMBLE, ...functions, MAIN, WRITE_RECORD, ...main].join('\n');
  },
  ({ steps, role }) =>
    [role, ...steps.map(({ name, body }) => `${name} ${checksumOf(body)}`)].join(),
);

export function stepEffects({ phase, body, firstBootOnly, restarts }: BootstrapStep): StepEffects {
  if (firstBootOnly) {
    return { firstBootOnly };
  }
  // A step of the library's comes with its files, but a user's may be new for a file that is not.
  return {
    checksum: checksumOf(body),
    restarts: phase === 'file-restarts' ? restarts && [...restarts] : undefined,
  };
}

/** Files that were copied to a host belong to root, and their owners may come with a package. */
export function ownerSteps(files: readonly { path: string; owner?: string }[]): BootstrapStep[] {
  const owned = files.filter(({ owner }) => owner !== undefined);
  const lines = owned.map(
    ({ path, owner }) => `[[ $(stat -c %U:%G ${path}) == ${owner} ]] || chown ${owner} ${path}`,
  );
  const reads = owned.map(({ path }) => path);
  return owned.length > 0
    ? [{ phase: 'kernel', name: 'set_owners', body: lines.join('\n'), reads }]
    : [];
}

/** A bash script of its own. `purpose` is one line. */
export function hostScript(purpose: string, body: string): string {
  return `#!/bin/bash\n${MARKER} ${purpose}\nset -euo pipefail\n\n${body.trim()}\n`;
}

/** A script of the library's. It is read again at each use, so a change needs only a copy. */
export function scriptFile(path: string, purpose: string, body: string): FileSpec {
  return {
    path,
    mode: '0755',
    content: hostScript(purpose, body),
    generatedScript: true,
    effects: {},
  };
}

function indent(body: string): string {
  return body.trim().replace(/^(?=.)/gm, '  ');
}
