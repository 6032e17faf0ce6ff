import * as fs from 'node:fs';
import * as path from 'node:path';

export const ROOT = path.join(__dirname, '../..');

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...fs
    .readdirSync(path.join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export function codeBlocks(page: string, language: string): string[] {
  const text = fs.readFileSync(path.join(ROOT, page), 'utf8');
  const block = new RegExp(`^( *)\`\`\`${language}\\n([^]*?)^\\1\`\`\`$`, 'gm');
  return [...text.matchAll(block)].map(([, , code]) => code);
}

/** The relative links of a page that lead to no file or no heading under `root`. */
export function brokenLinks(root: string, page: string): string[] {
  const text = withoutCode(path.join(root, page));
  return [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
    .filter(([, file, anchor]) => {
      const target = path.join(root, file ? path.join(path.dirname(page), file) : page);
      return (
        !fs.existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor))
      );
    })
    .map(([link]) => link);
}

function withoutCode(file: string): string {
  return fs.readFileSync(file, 'utf8').replace(/^```[^]*?^```/gm, '');
}

function anchorsOf(file: string): string[] {
  const headings = withoutCode(file).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}
