import * as fs from 'node:fs';
import { join } from 'node:path';
import { isData } from '../../core/data';
import { errorAt } from '../../core/errors';
import { isHostPath } from '../../core/paths';
import { isInFolder, RENDERED_FOLDERS } from '../../model/layout';
import { unlessAbsent } from '../../model/load/file-set';

export const MANIFEST_FILE = '.rendered.json';

/** What `render` wrote for one cluster. It replaces and deletes these files and no others. */
export interface RenderManifest {
  readonly cluster: string;
  /** Whether the folder was written as part of a fleet, and so goes when its cluster goes. */
  readonly inFleet: boolean;
  readonly files: readonly string[];
}

export function readManifest(folder: string): RenderManifest | undefined {
  const file = join(folder, MANIFEST_FILE);
  const text = unlessAbsent(() => fs.readFileSync(file, 'utf8'));
  if (text === undefined) {
    return undefined;
  }
  try {
    const manifest: unknown = JSON.parse(text);
    if (isData(manifest) && Array.isArray(manifest.files) && manifest.files.every(isRenderedPath)) {
      return manifest as unknown as RenderManifest;
    }
  } catch {
    // Reported below.
  }
  throw errorAt(file, 'this list of rendered files is damaged. Render into an empty folder.');
}

export function manifestText(manifest: RenderManifest): string {
  return `${JSON.stringify({ ...manifest, files: [...manifest.files].sort() }, undefined, 2)}\n`;
}

function isRenderedPath(path: unknown): boolean {
  return (
    typeof path === 'string' &&
    RENDERED_FOLDERS.some((folder) => isInFolder(path, folder)) &&
    isHostPath(`/${path}`)
  );
}
