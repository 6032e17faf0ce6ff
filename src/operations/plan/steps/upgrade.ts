import { unique } from '../../../core/collections';
import { HOST_PATH } from '../../../model/host-paths';
import { Transition } from '../transition';
import { remoteWord, Target } from './target';

/** These two look for a CoreDNS that the cluster does not have. */
const COREDNS_CHECKS = ['CoreDNSUnsupportedPlugins', 'CoreDNSMigration'];

/** Installs packages or, where the user does that, checks that the first is there. */
export function install(target: Target, packages: string[], version: string): string {
  const [program] = packages;
  const print = program === 'kubeadm' ? 'kubeadm version -o short' : `${program} --version`;
  const complaint = `{ echo "install ${program} ${version} first" >&2; exit 1; }`;
  return target.run(
    target.machine.files.has(HOST_PATH.installPackages)
      ? `${HOST_PATH.installPackages} ${packages.join(' ')}`
      : `${print} | grep -wF v${version} || ${complaint}`,
  );
}

/** Installs the new kubeadm, and lets it rewrite this node's static pods and kubelet config. */
export function kubeadmUpgrade(transition: Transition, target: Target): string[] {
  const { upgrade, primaryControlPlane, after } = transition;
  const version = upgrade?.to.text ?? '';
  const isFirst = target.machine === primaryControlPlane?.after;
  const own = target.machine.node?.registration.get('ignorePreflightErrors').items ?? [];
  const hasNoDns =
    after.config('dns', 'disabled').boolean || after.model.init?.skips('addon/coredns');
  const ignored = unique([
    ...own.flatMap(({ text }) => text ?? []),
    ...(isFirst && hasNoDns ? COREDNS_CHECKS : []),
  ]);
  const ignore =
    ignored.length > 0 ? ` --ignore-preflight-errors ${remoteWord(ignored.join())}` : '';
  const command = isFirst ? `apply v${version} --yes` : 'node';
  return [
    install(target, ['kubeadm'], version),
    // kubeadm reads the settings from the cluster, and the new version may not accept the old ones.
    ...(isFirst && target.hasPhases ? [target.run(target.phase('upload-config all'))] : []),
    target.run(`kubeadm upgrade ${command}${target.patches}${ignore}`),
  ];
}
