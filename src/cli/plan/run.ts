import { existsSync } from 'node:fs';
import { EXIT } from '../command';
import { filesOnDisk } from '../files/file-set';
import { FleetOptions, planFleet } from './fleet';
import { asJson } from './format/json';
import { asMarkdown } from './format/markdown';
import { asText } from './format/text';
import { filesAtRevision } from './git';

const FORMATS = { text: asText, markdown: asMarkdown, json: asJson };

export interface PlanOptions extends FleetOptions {
  readonly format: keyof typeof FORMATS;
}

export function runPlan(before: string, after: string, options: PlanOptions): number {
  const newFiles = filesOnDisk(after);
  const oldFiles = existsSync(before) ? filesOnDisk(before) : filesAtRevision(before, after);
  const plans = planFleet(oldFiles, newFiles, options);
  process.stdout.write(FORMATS[options.format](plans));
  return plans.some(({ refusals }) => refusals.length > 0) ? EXIT.refused : EXIT.fine;
}
