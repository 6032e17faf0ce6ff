// The kernel settings that Kubernetes needs.
import { Family } from '../core/address';

/** A node routes for its pods, and kube-proxy's rules must see what crosses a bridge. */
export const ROUTING_SYSCTLS: Record<Family, Record<string, string>> = {
  IPv4: { 'net.ipv4.ip_forward': '1', 'net.bridge.bridge-nf-call-iptables': '1' },
  IPv6: {
    'net.ipv6.conf.all.forwarding': '1',
    'net.ipv6.conf.default.forwarding': '1',
    'net.bridge.bridge-nf-call-ip6tables': '1',
  },
};

/** The kubelet sets these as it starts. With `protectKernelDefaults`, it exits unless it finds them. */
export const KUBELET_SYSCTLS: Record<string, string> = {
  'vm.overcommit_memory': '1',
  'vm.panic_on_oom': '0',
  'kernel.panic': '10',
  'kernel.panic_on_oops': '1',
  'kernel.keys.root_maxkeys': '1000000',
  'kernel.keys.root_maxbytes': '25000000',
};

/** The name of kubeadm's preflight check that a setting is 1, on a node that advertises this family. */
export function preflightCheckOf(key: string, minor: number, family: Family): string | undefined {
  const checksBridges = minor < 30;
  const checked = [
    'net.ipv4.ip_forward',
    checksBridges && 'net.bridge.bridge-nf-call-iptables',
    family === 'IPv6' && 'net.ipv6.conf.default.forwarding',
    family === 'IPv6' && checksBridges && 'net.bridge.bridge-nf-call-ip6tables',
  ];
  return checked.includes(key) ? `FileContent--proc-sys-${key.replaceAll('.', '-')}` : undefined;
}
