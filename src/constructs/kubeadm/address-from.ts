import { containsCidr, Family, requireCidr } from '../../core/address';
import { ErrorContext, invalid } from '../../core/errors';
import { requireInterfaceName } from '../../core/names';
import { shellWord } from '../../core/shell';
import { HOST_PATH } from '../../model/host-paths';
import { FileSpec } from '../../synth/host/file';
import { scriptFile } from '../../synth/host/script';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { NodeOptions } from './options';

/** What an address that is found at boot must agree with. */
export interface AddressContext {
  /** The primary one first. */
  readonly families: readonly Family[];
  /** Those of pods and Services. */
  readonly clusterRanges: readonly string[];
  /** The host of the API's endpoint, which may float between the control planes. */
  readonly endpointHost: string;
}

interface AddressLookup {
  /** Stands in kubeadm's files for the address. Left there, it means that of the default route. */
  readonly standIn: string;
  readonly script: FileSpec;
}

const UNSPECIFIED: Record<Family, string> = { IPv4: '0.0.0.0', IPv6: '::' };
const IP_FLAG: Record<Family, string> = { IPv4: '-4', IPv6: '-6' };

/** Absent for a node without `addressFrom`. `at` is where its options are. */
export function addressLookup(
  place: ErrorContext,
  at: string,
  { addressFrom, address }: Partial<NodeOptions>,
  context: AddressContext | undefined,
): AddressLookup | undefined {
  if (addressFrom === undefined) {
    return undefined;
  }
  const field = `${at}addressFrom`;
  if (!context) {
    const remedy = "Only a Cluster's bootstrap script can fill it in. Give an address.";
    throw invalid(place, field, addressFrom, remedy);
  }
  if (address !== undefined) {
    throw invalid(place, field, addressFrom, 'The node has an address too. Keep one of the two.');
  }
  const { cidr, interfaceName } = addressFrom;
  const [primary] = context.families;
  let lookups: string[];
  if (cidr !== undefined && interfaceName === undefined) {
    const range = requireCidr(place, `${field}.cidr`, cidr);
    if (range.family !== primary) {
      const remedy = `Use an ${primary} range, as the first of serviceCidrs is.`;
      throw invalid(place, `${field}.cidr`, cidr, remedy);
    }
    const taken = [...context.clusterRanges, '127.0.0.0/8'].find((each) =>
      containsCidr(requireCidr(place, 'a range', each), range),
    );
    if (taken !== undefined) {
      const remedy = `It lies in ${taken}, where no machine may be. Use the machines' own network.`;
      throw invalid(place, `${field}.cidr`, cidr, remedy);
    }
    lookups = [`only ${IP_FLAG[primary]} to ${range.text} 'address in ${range.text}'`];
  } else if (interfaceName !== undefined && cidr === undefined) {
    const name = requireInterfaceName(place, `${field}.interfaceName`, interfaceName);
    lookups = context.families.map(
      (family) =>
        `only ${IP_FLAG[family]} dev ${shellWord(name)} ${shellWord(`${family} address on ${name}`)}`,
    );
  } else {
    const remedy = 'Give either { cidr: "10.0.0.0/24" } or { interfaceName: "eth1" }.';
    throw invalid(place, field, addressFrom, remedy);
  }
  const purpose = "Prints this node's address, or a kubeadm file with it filled in.";
  return {
    standIn: UNSPECIFIED[primary],
    script: scriptFile(HOST_PATH.nodeAddress, purpose, scriptBody(lookups, context.endpointHost)),
  };
}

/**
 * A node keeps the addresses that its kubelet and its API server have: certificates and etcd name
 * them, and by then the pod network may have added others that match.
 */
function scriptBody(lookups: string[], endpointHost: string): string {
  const isStandIn = String.raw`\W?(0\.0\.0\.0|::)\W?$`;
  return `
only() {
  local found
  found=$(ip -o "$1" address show "$2" "$3" scope global | awk '!/ (tentative|temporary|dadfailed) / { sub("/.*", "", $4); print $4 }' | sort -u) || true
  [[ $found != *$'\\n'* ]] || found=$(grep -vxF ${shellWord(endpointHost)} <<<"$found")
  if [[ -z $found || $found == *$'\\n'* ]]; then
    echo "addressFrom needs exactly one $4, and this host has: $(xargs <<<"\${found:-none}"). Mend its network, or narrow addressFrom." >&2
    exit 1
  fi
  node_ip+=\${node_ip:+,}$found
}
running() { grep -soP -m 1 -e "--$1=\\K(?!0\\.0\\.0\\.0|::\\W)[\\da-f.:,]+" "$2" || true; }

node_ip=
[[ ! -e ${DEFAULT_PATH.kubeletKubeconfig} ]] || node_ip=$(running node-ip ${DEFAULT_PATH.kubeletFlags})
if [[ -z $node_ip ]]; then
  ${lookups.join('\n  ')}
fi
if (($# == 0)); then
  echo "$node_ip"
  exit
fi
advertised=$(running advertise-address ${DEFAULT_PATH.staticPods}/kube-apiserver.yaml)
sed -E -e "s/^( *advertiseAddress: )${isStandIn}/\\1'\${advertised:-\${node_ip%,*}}'/" \\
  -e '/^ *- name: node-ip$/N' -e "s/(node-ip(:|\\n *value:) )${isStandIn}/\\1'$node_ip'/" "$1"`;
}
