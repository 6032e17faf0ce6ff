import { BootstrapStep } from '../../../synth/host/script';
import { DEFAULT_PATH } from '../../../upstream/defaults';

/**
 * The controller looks `ip-10-0-0-5` up by its whole private DNS name. cloud-init drops the domain
 * on Debian and Ubuntu, and the VPC's DHCP options may give another, so it is made from the region.
 * cloud-init leaves a host name alone once someone else has changed it.
 */
export const USE_PRIVATE_DNS_NAME: BootstrapStep = {
  // Ahead of hosts.beforeKubeadm, so that a name from there wins.
  phase: 'kernel',
  name: 'use_private_dns_name',
  firstBootOnly: true,
  body: `
local name region
name=$(uname -n)
[[ ! -e ${DEFAULT_PATH.kubeletKubeconfig} && $name == ip-* ]] || return 0
region=$(cloud-init query region) && [[ $region == *-* ]] || return 0
name=\${name%%.*}.$region.compute.internal
echo "\${name/us-east-1.compute/ec2}" >/etc/hostname
hostname -F /etc/hostname`,
};
