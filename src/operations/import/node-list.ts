import { NodeTaint } from '../../constructs/kubeadm/options';
import { parseIp } from '../../core/address';
import { unique } from '../../core/collections';
import { nonEmpty } from '../../core/data';
import { someOf } from '../../core/wording';
import { commaList } from '../../model/flags';
import { Value } from '../../model/read/value';
import { isControlPlane } from './input';
import { ImportedNode, ownTaints, socketOption } from './node-options';
import { Notes } from './notes';
import { section } from './options';

/** A kubelet may not register with most labels of these domains. */
const RESERVED_LABEL = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
/** Labels that kubeadm, the kubelet or a cloud sets on each new node. */
const AUTOMATIC_LABEL =
  /^((beta|failure-domain\.beta|topology)\.)?kubernetes\.io\/|^node\.kubernetes\.io\/(instance-type|exclude-from-)|^node-role\.kubernetes\.io\/(control-plane|master)$/;
/** Taints that say what state a node is in. */
const PASSING_TAINT = /^node\.((cloudprovider\.)?kubernetes|cilium)\.io\/|ClusterAutoscaler$/;
/** Where kubeadm looks for each runtime. */
const SOCKETS = new Map([
  ['containerd', 'unix:///var/run/containerd/containerd.sock'],
  ['cri-o', 'unix:///var/run/crio/crio.sock'],
  ['docker', 'unix:///var/run/cri-dockerd.sock'],
]);

/** The machines of the kubeadm files, and after them those that only the node list has. */
export function withListedNodes(
  described: ImportedNode[],
  nodes: readonly Value[],
  notes: Notes,
): ImportedNode[] {
  const listed = new Map(nodes.map((node) => [nameOf(node), node]));
  listed.delete('');
  const machines = described.map((machine) => {
    const { name, address, advertiseAddress } = machine.options;
    const node =
      name === undefined ? ownerOf(machine, [...listed.values()]) : listed.get(name.toLowerCase());
    if (!node) {
      return machine;
    }
    listed.delete(nameOf(node));
    const needsAddress = machine.isControlPlane && (address ?? advertiseAddress) === undefined;
    const options = { ...machine.options, name: name ?? nameOf(node) };
    return {
      ...machine,
      options: needsAddress ? { ...options, advertiseAddress: addressesOf(node)[0] } : options,
    };
  });

  const others = [...listed.values()];
  if (others.length > 0) {
    notes.add(
      'assumed',
      `Only the node list describes ${someOf([...listed.keys()])}. It shows no kubelet flags or patches, so the app has none, and a control plane is taken to advertise its InternalIP, on port 6443. Compare with /var/lib/kubelet/kubeadm-flags.env there, or give their kubeadm files too.`,
    );
  }
  const lost = unique(others.flatMap(labelsOf).map(([key]) => key)).filter(
    (key) => RESERVED_LABEL.test(key) && !AUTOMATIC_LABEL.test(key),
  );
  if (lost.length > 0) {
    notes.add(
      'not carried over',
      `The labels ${someOf(lost)}, whose domain is reserved. They stay on the Nodes; set them on a new one with "kubectl label".`,
    );
  }
  if (others.some((node) => node.get('spec', 'providerID').exists)) {
    notes.add(
      'not carried over',
      'The provider IDs in the node list, which a cloud\'s controller sets. If one runs, set "cloud", or give the kubelets cloud-provider=external in kubelet.extraArgs.',
    );
  }
  return [...machines, ...others.map(machineOfNode)];
}

/** The node that a document without a name describes. */
function ownerOf(
  { isControlPlane: wanted, options, config }: ImportedNode,
  nodes: Value[],
): Value | undefined {
  const address = options.address ?? options.advertiseAddress;
  const candidates = nodes.filter((node) => wanted && isControlPlane(node));
  const isTheOnly = candidates.length === 1 && config?.at.kind === 'InitConfiguration';
  return isTheOnly
    ? candidates[0]
    : candidates.find((node) => addressesOf(node).some((each) => each === address));
}

function machineOfNode(node: Value): ImportedNode {
  const annotations = node.get('metadata', 'annotations');
  const runtime = node.get('status', 'nodeInfo', 'containerRuntimeVersion').string ?? '';
  const socket = annotations.get('kubeadm.alpha.kubernetes.io/cri-socket').string;
  // The kubelet writes this when it has both --node-ip and a cloud provider.
  const [address, secondaryAddress] = commaList(
    annotations.get('alpha.kubernetes.io/provided-node-ip').string,
  );
  const taints = node
    .get('spec', 'taints')
    .items.map((taint) => ({
      key: taint.get('key').text ?? '',
      value: taint.get('value').text || undefined,
      effect: taint.get('effect').string as NodeTaint['effect'],
    }))
    .filter(({ key }) => !PASSING_TAINT.test(key));
  const labels = labelsOf(node).filter(([key]) => !RESERVED_LABEL.test(key));

  return {
    isControlPlane: isControlPlane(node),
    rest: {},
    options: {
      name: nameOf(node),
      address,
      secondaryAddress,
      advertiseAddress: isControlPlane(node) && !address ? addressesOf(node)[0] : undefined,
      labels: nonEmpty(Object.fromEntries(labels)),
      taints: ownTaints(taints, isControlPlane(node)),
      kubelet: address ? { extraArgs: { 'cloud-provider': 'external' } } : undefined,
      kubeadm: section({ criSocket: socketOption(socket ?? SOCKETS.get(runtime.split(':')[0])) }),
    },
  };
}

function nameOf(node: Value): string {
  return node.get('metadata', 'name').text ?? '';
}

function labelsOf(node: Value): [string, string][] {
  return node.get('metadata', 'labels').entries.map(({ key, text }) => [`${key}`, text ?? '']);
}

function addressesOf(node: Value): string[] {
  return node
    .get('status', 'addresses')
    .items.filter((item) => item.get('type').string === 'InternalIP')
    .flatMap((item) => parseIp(item.get('address').string)?.text ?? []);
}
