import { shellWord } from '../../../core/shell';
import { hostFilePath } from '../../../model/layout';
import { CGROUP_REMEDY, HAS_CGROUP_V2, hasNoContainerdBelow } from '../../../model/runtime';
import { DEFAULT_CONTAINERD } from '../../../upstream/runtime';
import { Identity, requireSame, requireVacant } from './identity';
import { renderedFolder } from './operator';
import { asRootOn, BashTable, Machine, remoteWord, ssh } from './ssh';

/** An encryption key in a rendered file. */
export interface RenderedKey {
  readonly name: string;
  /** By its path in the cluster's folder. */
  readonly file: string;
  readonly line: number;
}

/** Checks that change nothing, and fail where going on would do harm. */
export type GuardAction = { readonly on: Machine } &
  /** `others` are nodes with the same login. */
  (
    | { readonly type: 'require-same'; readonly identity: Identity; readonly others: Machine[] }
    | { readonly type: 'require-vacant'; readonly identity: Identity }
    /** One may be missing after a change that was merged and not carried out. */
    | { readonly type: 'require-files'; readonly paths: string[] }
    /** Fails if the host has an encryption key of one of these names, with another value. */
    | { readonly type: 'compare-keys'; readonly path: string; readonly keys: RenderedKey[] }
    /** Fails if the host's CA certificate is not the rendered one. */
    | { readonly type: 'compare-authority'; readonly path: string }
    | { readonly type: 'require-kms-socket'; readonly path: string }
    | { readonly type: 'require-cgroup-v2' }
    | {
        readonly type: 'require-containerd';
        readonly floor: string;
        /** What decides the host's containerd. This plan can replace only one from a package. */
        readonly installer: keyof typeof CONTAINERD_REMEDIES;
      }
  );

const CONTAINERD_REMEDIES = {
  plan: 'It is not the one in /usr/bin, so no package can replace it. Drain the node, and update it the way it was installed.',
  package: `Set hosts.containerdVersion to ${DEFAULT_CONTAINERD}, in place of any hosts.containerdPackage, and plan again.`,
  user: 'Drain the node, install a newer one and restart it.',
};

/** A pool's machine is named by the host itself. */
function failUnless(on: Machine, test: string, problem: string): string {
  const complaint = `${on.named ? on.host : `$(uname -n) of ${on.host}`} ${problem} No host has changed.`;
  return ssh(on, `${test} || { echo "${complaint}" >&2; exit 1; }`);
}

export const GUARD_BASH: BashTable<GuardAction> = {
  'require-same': ({ on, others, identity }) => requireSame([on, ...others], identity),
  'require-vacant': ({ on, identity }) => requireVacant(on, identity),
  'require-files': ({ on, paths }) => {
    const complaint = `${on.host} lacks $path, so an earlier change was not carried out. Plan from the last revision that was.`;
    return ssh(
      on,
      `for path in ${paths.map(remoteWord).join(' ')}; do [ -e "$path" ] || { echo "${complaint}" >&2; exit 1; }; done`,
    );
  },
  'require-kms-socket': ({ on, path }) => {
    const complaint = `${on.host} has no socket at ${path}. Start the KMS plugin on every control plane first, in a change of its own. No host has changed.`;
    return ssh(on, `[ -S ${remoteWord(path)} ] || { echo ${remoteWord(complaint)} >&2; exit 1; }`);
  },
  'require-cgroup-v2': ({ on }) =>
    failUnless(
      on,
      HAS_CGROUP_V2,
      `has cgroup v1, on which its kubelet would not start. ${CGROUP_REMEDY}`,
    ),
  'require-containerd': ({ on, floor, installer }) => {
    const isPackage = ' || [ "$(command -v containerd)" -ef /usr/bin/containerd ]';
    return failUnless(
      on,
      hasNoContainerdBelow(floor) + (installer === 'plan' ? isPackage : ''),
      `has a containerd below ${floor}, with which its kubelet would not start. ${CONTAINERD_REMEDIES[installer]}`,
    );
  },
  'compare-keys': ({ on, path, keys }, workspace) =>
    keys.map(({ name, file, line }) => {
      const rendered = shellWord(`${renderedFolder(workspace)}/${file}`);
      const complaint = `The encryption key ${name} of the secrets file is not the one that ${on.host} has. Copy its value from ${path} on that host into the secrets file. No host has changed.`;
      // The key travels on standard input, so that no list of processes shows it.
      const compare = asRootOn(on, [
        'read -r key',
        `grep -qsE ${remoteWord(`name\\W+${name}([^-.[:alnum:]_]|$)`)} ${path} || exit 0`,
        `echo "$key" | grep -qFf - ${path} || { echo ${remoteWord(complaint)} >&2; exit 1; }`,
      ]);
      return `sed -n ${line}p ${rendered} | grep -oE '[A-Za-z0-9+/]{22,}=*' | tail -n 1 | ssh ${compare}`;
    }),
  'compare-authority': ({ on, path }, workspace) => {
    const rendered = shellWord(`${renderedFolder(workspace)}/${hostFilePath(on.host, path)}`);
    const complaint = `${path} on ${on.host} is not the CA of the secrets file. Give this cluster its own file. No host has changed.`;
    const fingerprint = 'openssl x509 -noout -fingerprint';
    const compare = `wanted=$(${fingerprint}) && [ "$wanted" = "$(${fingerprint} -in ${path})" ] || { echo ${remoteWord(complaint)} >&2; exit 1; }`;
    return `ssh ${asRootOn(on, [compare])} <${rendered}`;
  },
};
