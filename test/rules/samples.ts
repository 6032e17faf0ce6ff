import * as fs from 'node:fs';
import * as path from 'node:path';

export const MISTAKES = path.join(__dirname, '../fixtures/mistakes');

export interface Sample {
  readonly name: string;
  readonly text: string;
  readonly twin: string;
  readonly severity: string;
  /** What a finding must name. */
  readonly field: RegExp;
}

function read(file: string): string {
  return fs.readFileSync(path.join(MISTAKES, file), 'utf8');
}

export const SAMPLES: Sample[] = read('index.tsv')
  .trim()
  .split('\n')
  .slice(1)
  .map((row) => {
    const [name, , , severity, pattern] = row.split('\t');
    const twin = read(name.replace('.yaml', '.ok.yaml'));
    return { name, text: read(name), twin, severity, field: new RegExp(pattern, 'i') };
  });
