import { listed } from '../../core/wording';
import { ClusterModel } from '../../model/cluster';
import { KmsProvider, kmsProvidersOf } from '../../model/encryption';
import { machineOf } from './actions/ssh';
import { PlanStep } from './cluster-plan';
import { Transition } from './transition';

function providersOnlyIn(cluster: ClusterModel, other: ClusterModel): KmsProvider[] {
  const known = kmsProvidersOf(other);
  return kmsProvidersOf(cluster).filter(
    ({ name, socket }) => !known.some((each) => each.name === name && each.socket === socket),
  );
}

/** An API server whose plugin is missing never becomes ready, and can store no Secret if that one writes. */
export function requireKmsPlugins(transition: Transition): PlanStep[] {
  const { before, after } = transition;
  const sockets = providersOnlyIn(after, before).flatMap(({ socket }) => socket ?? []);
  const step: PlanStep = {
    host: null,
    title: 'Check that each control plane has the socket of the new KMS plugin',
    actions: transition.retainedAs('control-plane').flatMap((host) =>
      sockets.map((path) => ({
        type: 'require-kms-socket' as const,
        on: machineOf(host.after),
        path,
      })),
    ),
    restarts: [],
    rollback: 'None is needed: no host has changed.',
  };
  return step.actions.length > 0 ? [step] : [];
}

export function* kmsNotes({ before, after }: Transition): Iterable<string> {
  const [added, removed] = [providersOnlyIn(after, before), providersOnlyIn(before, after)].map(
    (providers) => listed(providers.map(({ name }) => name)),
  );
  if (added) {
    yield `Once the KMS plugin ${added} encrypts, a snapshot and the secrets file no longer restore the cluster by themselves. Back up the plugin's key in the KMS.`;
  }
  if (removed) {
    yield `The KMS plugin ${removed} must run until the last step has ended. Keep its key for as long as you keep snapshots from before, the one of this change included.`;
  }
}
