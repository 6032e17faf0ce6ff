import { Place, requireMatch } from '../core/errors';

const OBJECT_NAME =
  /^(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/;

export function requireObjectName(place: Place, field: string, name: string): string {
  const remedy = 'Use lower-case letters, digits, "-" and ".", with a letter or digit at each end.';
  return requireMatch(place, field, name, OBJECT_NAME, remedy);
}

export function requireSecretKey(place: Place, field: string, key: string): string {
  const remedy = 'Use letters, digits, "-", "_" and ".", and begin with a letter or digit.';
  return requireMatch(place, field, key, /^[A-Za-z0-9][\w.-]{0,252}$/, remedy);
}

export function requireContainerName(place: Place, field: string, name: string): string {
  const remedy = 'Use up to 63 lower-case letters, digits and "-", with no "-" at either end.';
  return requireMatch(place, field, name, /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, remedy);
}
