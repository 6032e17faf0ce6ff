import * as fs from 'node:fs';
import { join } from 'node:path';
import { isData } from '../../core/data';
import { errorAt } from '../../core/errors';
import { isHostPath } from '../../core/paths';
import { unlessAbsent } from '../files/file-set';

export const LEDGER_FILE = '.rendered.json';

/** What `render` wrote for one cluster. It replaces and deletes these files and no others. */
export interface Ledger {
  readonly cluster: string;
  /** Whether the folder was written as part of a fleet, and so goes when its cluster goes. */
  readonly inFleet: boolean;
  readonly files: readonly string[];
}

export function readLedger(folder: string): Ledger | undefined {
  const file = join(folder, LEDGER_FILE);
  const text = unlessAbsent(() => fs.readFileSync(file, 'utf8'));
  if (text === undefined) {
    return undefined;
  }
  try {
    const ledger: unknown = JSON.parse(text);
    if (isData(ledger) && Array.isArray(ledger.files) && ledger.files.every(isRenderedPath)) {
      return ledger as unknown as Ledger;
    }
  } catch {
    // Reported below.
  }
  throw errorAt(file, 'this list of rendered files is damaged. Render into an empty folder.');
}

export function ledgerText(ledger: Ledger): string {
  return `${JSON.stringify({ ...ledger, files: [...ledger.files].sort() }, undefined, 2)}\n`;
}

/** The host that a rendered file belongs to. */
export function hostOf(path: string): string {
  const [kind, name] = path.split('/');
  return kind === 'hosts' ? name : name.replace(/\.yaml$/, '');
}

function isRenderedPath(path: unknown): boolean {
  return typeof path === 'string' && /^(hosts|cloud-init)\//.test(path) && isHostPath(`/${path}`);
}
