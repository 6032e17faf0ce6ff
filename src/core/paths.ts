import { posix } from 'node:path';
import { ErrorContext, requireMatch } from './errors';

const FOLDER_NAME = /^[A-Za-z0-9]([\w.-]{0,238}[A-Za-z0-9])?$/;
const ABSOLUTE_PATH = /^(\/(?!\.\.?(\/|$))[\w.+@:=,-]{1,255})+$/;

export function isFolderName(name: string): boolean {
  return FOLDER_NAME.test(name);
}

export function isHostPath(path: string): boolean {
  return ABSOLUTE_PATH.test(path);
}

/** A name that becomes a folder or file of the output. */
export function requireFolderName(place: ErrorContext, field: string, name: string): string {
  const remedy =
    'It names a folder of the output: use letters, digits, "-", "_" and ".", and begin and end with a letter or digit.';
  return requireMatch(place, field, name, FOLDER_NAME, remedy);
}

/** A path that stays inside its host's folder and needs no quoting in shell or systemd. */
export function requireHostPath(place: ErrorContext, field: string, path: string): string {
  const remedy =
    'Use an absolute path such as "/etc/example.conf", of letters, digits and _.+@:=,- with no ".." and no trailing "/".';
  return requireMatch(place, field, path, ABSOLUTE_PATH, remedy);
}

/** One spelling for each path: no `.`, no doubled slash and none at the end. */
export function cleanPath(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}
