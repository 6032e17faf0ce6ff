import { Node } from '../../model/node';
import { Setting } from '../../model/settings';

export function flagSetting(node: Node, name: string): Setting[] {
  const flag = node.kubeletFlags.get(name);
  return flag?.value ? [{ text: flag.value, at: flag.at }] : [];
}
