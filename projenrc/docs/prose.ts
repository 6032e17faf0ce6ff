/** Keeps Markdown from reading the text outside code spans as HTML or emphasis. */
export function prose(text: string): string {
  return text.replace(/`[^`]*`|[<*]/g, (match) => (match.length > 1 ? match : `\\${match}`));
}
