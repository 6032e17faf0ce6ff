import { FleetRule, Rule, Topic } from './rule';
import { FILE_RULES } from './topics/files';
import { waiverRule } from './waivers';

/** Every rule, in the order of the reference page. */
export const TOPICS: readonly Topic[] = [
  { title: 'Files', rules: [...FILE_RULES, waiverRule(ruleIds)] },
];

export const RULES: readonly (Rule | FleetRule)[] = TOPICS.flatMap(({ rules }) => rules);

export function ruleIds(): string[] {
  return RULES.map(({ id }) => id);
}
