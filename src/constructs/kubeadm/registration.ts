import { requireIp } from '../../core/address';
import { Data, nonEmpty } from '../../core/data';
import { ErrorContext, invalid, requireMatch } from '../../core/errors';
import { Flags, pairList, requireFlags } from '../../core/flags';
import { requireLabels } from '../../core/names';
import { CONTAINERD_SOCKET } from '../../upstream/defaults';
import { argList } from './api';
import { KubeadmOptions, NodeOptions } from './options';

/** kubeadm joins the kubelet's flags into one line of an environment file, with no escaping. */
const SAFE_FLAG_VALUE = /^[^\s"'`\\$\p{Cc}]*$/u;

export function requireKubeletFlags(
  place: ErrorContext,
  field: string,
  flags: Flags | undefined,
): Flags {
  const checked = requireFlags(place, field, flags);
  Object.entries(checked).forEach(([name, value]) => requireSafe(place, `${field}.${name}`, value));
  return checked;
}

/** The node's own addresses, the primary one first. `at` is where its options are. */
export function addressesOf(place: ErrorContext, at: string, node: Partial<NodeOptions>): string[] {
  if (node.address === undefined && node.secondaryAddress !== undefined) {
    throw invalid(place, `${at}address`, undefined, 'Give it beside secondaryAddress.');
  }
  return (['address', 'secondaryAddress'] as const).flatMap((field) =>
    node[field] === undefined ? [] : [requireIp(place, `${at}${field}`, node[field]).text],
  );
}

interface RegistrationInput {
  readonly node: Partial<NodeOptions>;
  readonly addresses: readonly string[];
  readonly kubeadm: KubeadmOptions;
  /** The flags that every kubelet of the cluster gets. */
  readonly sharedFlags: Flags;
}

export function nodeRegistration(place: ErrorContext, at: string, input: RegistrationInput): Data {
  const { node, addresses, kubeadm } = input;
  const flags: Flags = { ...input.sharedFlags };
  if (addresses.length > 0) {
    flags['node-ip'] = addresses.join(',');
  }
  if (node.providerId !== undefined) {
    flags['provider-id'] = requireSafe(place, `${at}providerId`, node.providerId);
  }
  Object.assign(
    flags,
    requireKubeletFlags(place, `${at}kubelet.extraArgs`, node.kubelet?.extraArgs),
  );
  if (node.labels && nonEmpty(node.labels)) {
    const labels = pairList(requireLabels(place, `${at}labels`, node.labels));
    flags['node-labels'] = flags['node-labels'] ? `${flags['node-labels']},${labels}` : labels;
  }
  return {
    name: node.name,
    criSocket: (kubeadm.criSocket ?? CONTAINERD_SOCKET) || undefined,
    imagePullPolicy: kubeadm.imagePullPolicy,
    taints: node.taints,
    kubeletExtraArgs: argList(flags),
    ignorePreflightErrors: nonEmpty(kubeadm.ignorePreflightErrors),
  };
}

function requireSafe(place: ErrorContext, field: string, value: string): string {
  const remedy =
    'kubeadm cannot pass spaces, quotes, "\\" or "$" to the kubelet. Leave them out, or use kubelet.config.';
  return requireMatch(place, field, value, SAFE_FLAG_VALUE, remedy);
}
