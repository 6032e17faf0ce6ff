import { isSecretName, MASK, redact } from './redact';

/** Input that cannot be used. Its message is complete, so it has no stack trace for Node to print. */
export class InputError extends Error {
  public readonly stack = `Error: ${this.message}`;
}

/** Where a value came from: a construct, or a file name. */
export type ErrorContext = string | { readonly node: { readonly path: string } };

/** An error at a place. `problem` is one or more whole sentences and ends with the remedy. */
export function errorAt(place: ErrorContext, problem: string): InputError {
  return new InputError(`${placeText(place)}: ${redact(problem)}`);
}

export function placeText(place: ErrorContext): string {
  return typeof place === 'string' ? place : place.node.path;
}

/** An error about one value. `remedy` says what is allowed. */
export function invalid(
  place: ErrorContext,
  field: string,
  value: unknown,
  remedy: string,
): InputError {
  const text = isSecretName(field) && value !== '' ? MASK : show(value);
  const shown = value === undefined ? 'is missing' : `cannot be ${text}`;
  return errorAt(place, `${field} ${shown}. ${remedy}`);
}

export function requireOneOf<T extends string>(
  place: ErrorContext,
  field: string,
  value: T,
  allowed: readonly T[],
): T {
  if (!allowed.includes(value)) {
    throw invalid(place, field, value, `Use one of: ${allowed.join(', ')}.`);
  }
  return value;
}

export function requireInteger(
  place: ErrorContext,
  field: string,
  value: number,
  min: number,
  max: number = Number.MAX_SAFE_INTEGER,
): number {
  if (!Number.isInteger(value) || value < min || value > max) {
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw invalid(place, field, value, `Use a whole number ${range}.`);
  }
  return value;
}

export function requireMatch(
  place: ErrorContext,
  field: string,
  value: string,
  pattern: RegExp,
  remedy: string,
): string {
  if (typeof value !== 'string' || !pattern.test(value)) {
    throw invalid(place, field, value, remedy);
  }
  return value;
}

/** A user's map without its `undefined` values. Each of its keys must match. */
export function requireKeys<T>(
  place: ErrorContext,
  field: string,
  map: Record<string, T> | undefined,
  pattern: RegExp,
  remedy: string,
): Record<string, T> {
  const given = Object.entries(map ?? {}).filter(([, value]) => value !== undefined);
  for (const [key] of given) {
    requireMatch(place, `a key of ${field}`, key, pattern, remedy);
  }
  return Object.fromEntries(given);
}

export function requireList<T>(
  place: ErrorContext,
  field: string,
  value: T[],
  example: string,
): T[] {
  if (!Array.isArray(value) || value.length === 0) {
    throw invalid(place, field, value, `Give a list with at least one entry, such as ${example}.`);
  }
  return value;
}

function show(value: unknown): string {
  return typeof value === 'number' ? String(value) : JSON.stringify(value);
}

/** The input was readable, but doing what was asked would be unsafe or cannot succeed. */
export class Refusal extends Error {}
