/** Text that shows as it is in a Markdown paragraph or table cell. */
export function markdownText(text: string): string {
  return text.replace(/[\\`*_[\]<>|~&#!$@]/g, '\\$&').replace(/\r\n|[\r\n]/g, ' ');
}

/** Inline code that holds any text. */
export function markdownCode(text: string): string {
  const oneLine = text.replace(/\r\n|[\r\n]/g, ' ');
  const fence = fenceFor(oneLine, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return `${fence}${padding}${oneLine}${padding}${fence}`;
}

export function markdownBlock(language: string, text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** The cells are Markdown already. */
export function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}
