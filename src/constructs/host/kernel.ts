import { Family } from '../../core/address';
import { unique } from '../../core/collections';
import { ErrorContext, requireMatch } from '../../core/errors';
import { HOST_PATH } from '../../model/host-paths';
import { HostSetup } from '../../synth/host/draft';
import { HostOptions } from '../../synth/host/options';
import { BootstrapStep } from '../../synth/host/script';
import { KUBELET_SYSCTLS, ROUTING_SYSCTLS } from '../../upstream/sysctls';

const { modules: MODULES, sysctls: SYSCTLS } = HOST_PATH;

const IPVS_MODULES = ['ip_vs', 'ip_vs_rr', 'ip_vs_wrr', 'ip_vs_sh', 'nf_conntrack'];

export interface KernelNeeds {
  /** False on a host that routes for no pods. */
  readonly isNode: boolean;
  readonly families: readonly Family[];
  readonly ipvs: boolean;
  /** These two are settings of its kubelet. */
  readonly failSwapOn: boolean;
  readonly protectKernelDefaults: boolean;
}

const CONFIGURE_KERNEL: BootstrapStep = {
  phase: 'kernel',
  name: 'configure_kernel',
  reads: [MODULES, SYSCTLS],
  body: `
local module key value file
while read -r module; do
  # One that is built into the kernel need not show anywhere.
  [[ -d /sys/module/$module ]] || modprobe "$module" || log "could not load $module; taking it to be built in"
done <${MODULES}
while IFS=' =' read -r key value; do
  file=/proc/sys/$(tr ./ /. <<<"$key")
  [[ -e $file ]] || fail "this kernel has no $key. Load its module, or take it out of hosts.sysctls."
  [[ $(tr '\\t' ' ' <"$file") == "$value" ]] || echo "$value" >"$file"
done <${SYSCTLS}`,
};

/** The mask also keeps off swap that is added later, at which the kubelet would exit after a reboot. */
const TURN_SWAP_OFF: BootstrapStep = {
  phase: 'kernel',
  name: 'turn_swap_off',
  body: `
systemctl mask --quiet swap.target
(($(wc -l </proc/swaps) == 1)) || swapoff --all`,
};

/**
 * Forwarding makes the kernel drop the routes of router advertisements, unless `accept_ra` is 2.
 * This finds the links that have such a route or, if there is no IPv6 route yet, the IPv4 one.
 * The file sorts before the one that turns forwarding on.
 */
const KEEP_ADVERTISED_ROUTES: BootstrapStep = {
  phase: 'kernel',
  name: 'keep_advertised_routes',
  body: String.raw`
local routes link key
routes=$(ip -6 route show default proto ra)
[[ -n $(ip -6 route show default) ]] || routes=$(ip -4 route show default)
while read -r link; do
  key=net/ipv6/conf/$link/accept_ra
  if grep -qsx 1 "/proc/sys/$key"; then
    echo "-$key = 2" >>/etc/sysctl.d/99-zy-accept-ra.conf
    echo 2 >"/proc/sys/$key"
  fi
done < <(grep -oP 'dev \K\S+' <<<"$routes")`,
};

export function kernelSetup(
  place: ErrorContext,
  options: HostOptions,
  needs: KernelNeeds,
): HostSetup {
  const { isNode } = needs;
  const modules = unique([
    'overlay',
    ...(isNode ? ['br_netfilter'] : []),
    ...(isNode && needs.ipvs ? IPVS_MODULES : []),
    ...(options.kernelModules ?? []).map((name) =>
      requireMatch(
        place,
        'an entry of hosts.kernelModules',
        name,
        /^\w[\w-]*$/,
        'Use a name such as "nf_conntrack".',
      ),
    ),
  ]);
  const sysctls: Record<string, string> = Object.assign(
    {},
    // kubeadm's preflight asks for IPv4 forwarding in every cluster.
    ...(isNode ? unique<Family>(['IPv4', ...needs.families]) : []).map(
      (family) => ROUTING_SYSCTLS[family],
    ),
    needs.protectKernelDefaults ? KUBELET_SYSCTLS : {},
    options.sysctls,
  );
  const lines = Object.entries(sysctls).map(([key, value]) => {
    requireMatch(
      place,
      'a key of hosts.sysctls',
      key,
      /^\w+(\.\w[\w-]*(\/\w+)?)+$/,
      'Use a name such as "vm.max_map_count".',
    );
    requireMatch(place, `hosts.sysctls.${key}`, `${value}`, /^\P{Cc}+$/u, 'Use one line of text.');
    return `${key} = ${value}\n`;
  });
  return {
    files: [
      { path: MODULES, content: modules.map((name) => `${name}\n`).join('') },
      { path: SYSCTLS, content: lines.join('') },
    ],
    steps: [
      ...(sysctls['net.ipv6.conf.all.forwarding'] ? [KEEP_ADVERTISED_ROUTES] : []),
      CONFIGURE_KERNEL,
      ...(needs.failSwapOn ? [TURN_SWAP_OFF] : []),
    ],
  };
}
