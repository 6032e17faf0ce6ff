import { Finding } from '../../../src/core/finding';

function escaped(text: string): string {
  return text.replace(/[^\w-]/g, '\\$&');
}

/**
 * Whether a finding is about a setting: it points at it or into it, or its message has its name.
 * A field's last name will do in a message, but only if the finding points beside the field.
 */
export function names({ field, message }: Finding, setting: string): boolean {
  const mentions = (name: string) =>
    new RegExp(`(?<![\\w.-])(--)?${escaped(name)}(?![\\w-])`).test(withoutItems(message));
  if (setting.startsWith('--')) {
    return field.endsWith(`[${setting.slice(2)}]`) || mentions(setting.slice(2));
  }
  const place = withoutItems(field);
  const steps = setting.split('.');
  const isBeside = isWithin(place, steps.slice(0, -1).join('.'));
  return isWithin(place, setting) || mentions(setting) || (isBeside && mentions(steps.at(-1)!));
}

function withoutItems(text: string): string {
  return text.replace(/\[[^\]]*\]/g, '');
}

export function isWithin(place: string, path: string): boolean {
  return `${place}.`.startsWith(`${path}.`);
}
