import { errorAt, ErrorContext, InputError } from '../../core/errors';
import {
  parseSecretRef,
  placeholder,
  Placeholder,
  placeholdersIn,
  SecretRef,
} from '../placeholder';
import { Fill } from '../record';
import { fillEnv } from './env';
import { Filler, Unfillable } from './filler';
import { fillShell } from './shell';
import { fillString, fillText } from './text';
import { fillToml } from './toml';
import { fillDocuments, fillYamlText } from './yaml';

const FILLERS: Record<Fill, Filler> = {
  whole: fillString,
  yaml: fillDocuments,
  'yaml-text': fillYamlText,
  toml: fillToml,
  env: fillEnv,
  shell: fillShell,
  text: fillText,
};

/** A file with its secrets, each quoted for the file's format. */
export function filled(
  place: ErrorContext,
  fill: Fill,
  template: string,
  valueOf: (name: string) => string,
): string {
  try {
    return FILLERS[fill](template, ({ name, isUrlEncoded }) =>
      isUrlEncoded ? percentEncoded(valueOf(name)) : valueOf(name),
    );
  } catch (error) {
    if (error instanceof Unfillable) {
      throw errorAt(place, `${placeholder(error.found.name)} cannot be filled: ${error.message}`);
    }
    throw error instanceof InputError ? errorAt(place, error.message) : error;
  }
}

/** Throws unless each placeholder is known and stands where it can be quoted. Gives them by name. */
export function requireFillable(
  place: ErrorContext,
  fill: Fill,
  template: string,
): Map<string, SecretRef> {
  const refs = new Map(placeholdersIn(template).map((found) => [found.name, refOf(place, found)]));
  // The library writes YAML documents itself, and parsing each again would slow a fleet down.
  if (fill !== 'yaml') {
    filled(place, fill, template, () => 'x');
  }
  return refs;
}

function refOf(place: ErrorContext, { name }: Placeholder): SecretRef {
  const ref = parseSecretRef(name);
  if (!ref) {
    throw errorAt(
      place,
      `this release cannot fill ${placeholder(name)}. Write a value of your own as <secret:value.NAME>, or upgrade cdk8s-kubeadm.`,
    );
  }
  return ref;
}

/** It leaves nothing that a URL or any of the formats would take for syntax. */
function percentEncoded(value: string): string {
  return value.replace(/[^\w.-]+/g, (run) =>
    Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}
