import { unique } from '../../../core/collections';
import { kubeadmOwnsDns } from '../../../model/dns';
import { Host } from '../../../model/host';
import { HOST_PATH } from '../../../model/host-paths';
import { SingleAction, when } from '../actions/action';
import { machineOf } from '../actions/ssh';
import { HostChanges } from '../host-changes';
import { canRunPhases, runPhase } from './phases';

/** These two judge the CoreDNS that they find, even one that kubeadm will leave alone. */
const COREDNS_CHECKS = ['CoreDNSUnsupportedPlugins', 'CoreDNSMigration'];

/** Installs packages or, where the user does that, checks that the first is there. */
export function install(host: Host, packages: string[], version: string): SingleAction {
  const on = machineOf(host);
  return host.files.has(HOST_PATH.installPackages)
    ? { type: 'install-packages', on, packages }
    : { type: 'require-version', on, program: packages[0], version };
}

/** Installs the new kubeadm, and lets it rewrite this node's static pods and kubelet config. */
export function kubeadmUpgrade(changes: HostChanges): SingleAction[] {
  const { transition, after: host } = changes;
  const { upgrade, primaryControlPlane, after } = transition;
  const version = upgrade?.to.text ?? '';
  const isFirst = host === primaryControlPlane;
  const own = host.node?.registration.get('ignorePreflightErrors').items ?? [];
  return [
    install(host, ['kubeadm'], version),
    // kubeadm reads the settings from the cluster, and the new version may not accept the old ones.
    ...when(isFirst && canRunPhases(host), runPhase(host, 'upload-config all')),
    {
      type: 'kubeadm-upgrade',
      on: machineOf(host),
      clusterVersion: isFirst ? version : undefined,
      patchesFolder: host.node?.patchesFolder,
      ignoredChecks: unique([
        ...own.flatMap(({ text }) => text ?? []),
        ...(isFirst && !kubeadmOwnsDns(after) ? COREDNS_CHECKS : []),
        // containerd moves later, inside the drain and before the kubelet.
        ...(changes.raisesRuntime ? ['ContainerRuntimeVersion'] : []),
      ]),
    },
  ];
}
