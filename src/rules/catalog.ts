import { FleetRule, Rule, Topic } from './rule';
import { STARTUP_RULES } from './startup';
import { AGREEMENT_RULES } from './topics/agreement';
import { BOOTSTRAP_RULES } from './topics/bootstrap';
import { CIS_RULES } from './topics/cis';
import { CONNECTED_RANGES } from './topics/connected';
import { ENDPOINT_RULES } from './topics/endpoint';
import { ETCD_RULES } from './topics/etcd';
import { FILE_RULES } from './topics/files';
import { HETZNER_RULES } from './topics/hetzner';
import { MOUNT_RULES } from './topics/mounts';
import { NAME_RULES } from './topics/names';
import { NODE_BLOCK_RULES } from './topics/node-blocks';
import { NODE_RULES } from './topics/nodes';
import { OVERRIDE_RULES } from './topics/overrides';
import { PORT_RULES } from './topics/ports';
import { RANGE_RULES } from './topics/ranges';
import { SECRET_RULES } from './topics/secrets';
import { SHAPE_RULES } from './topics/shape';
import { SHARED_CONFIG_RULES } from './topics/shared-config';
import { VERSION_RULES } from './topics/versions';
import { VIRTUAL_ADDRESS_RULES } from './topics/virtual-address';
import { waiverRule } from './waivers';

/** Every rule, in the order of the reference page. */
export const TOPICS: readonly Topic[] = [
  { title: 'Files', rules: [...FILE_RULES, waiverRule(ruleIds)] },
  { title: 'Shape', rules: SHAPE_RULES },
  { title: 'Versions', rules: [...VERSION_RULES, ...NAME_RULES] },
  {
    title: 'Ranges and DNS',
    rules: [...RANGE_RULES, ...NODE_BLOCK_RULES, ...AGREEMENT_RULES, CONNECTED_RANGES],
  },
  { title: 'Endpoint and ports', rules: [...ENDPOINT_RULES, ...PORT_RULES] },
  { title: 'Mounts', rules: MOUNT_RULES },
  { title: 'Across nodes', rules: [...NODE_RULES, ...SHARED_CONFIG_RULES] },
  { title: "kubeadm's own settings", rules: OVERRIDE_RULES },
  { title: 'etcd members', rules: ETCD_RULES },
  { title: 'Bootstrap order', rules: BOOTSTRAP_RULES },
  { title: 'Hetzner, kube-vip and ipvs', rules: [...HETZNER_RULES, ...VIRTUAL_ADDRESS_RULES] },
  { title: 'Secrets and hardening', rules: [...SECRET_RULES, ...CIS_RULES] },
  { title: 'Values and combinations', rules: STARTUP_RULES },
];

export const RULES: readonly (Rule | FleetRule)[] = TOPICS.flatMap(({ rules }) => rules);

export function ruleIds(): string[] {
  return RULES.map(({ id }) => id);
}
