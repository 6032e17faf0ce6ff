import { shellWord } from '../../../core/shell';
import { hostFilePath } from '../../../model/layout';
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
  );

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
