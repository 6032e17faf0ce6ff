import { existsSync } from 'node:fs';
import { Progress } from '../../core/progress';
import { filesOnDisk } from '../../model/load/file-set';
import { filesAtRevision } from '../../model/load/git';
import { FleetOptions, planFleet } from './fleet';
import { asJson } from './format/json';
import { asMarkdown } from './format/markdown';
import { asText } from './format/text';

const FORMATS = { text: asText, markdown: asMarkdown, json: asJson };

export interface PlanOptions extends FleetOptions {
  readonly format: keyof typeof FORMATS;
}

export function plan(
  before: string,
  after: string,
  options: PlanOptions,
  progress: Progress,
): { output: string; isRefused: boolean } {
  const newFiles = filesOnDisk(after);
  const oldFiles = existsSync(before) ? filesOnDisk(before) : filesAtRevision(before, after);
  const plans = planFleet(oldFiles, newFiles, options, progress);
  return {
    output: FORMATS[options.format](plans),
    isRefused: plans.some(({ refusals }) => refusals.length > 0),
  };
}
