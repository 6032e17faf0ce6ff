const UTF16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/**
 * The text of a file, without a byte order mark and with LF line ends. With `fatal`, bytes that
 * are not text throw instead of becoming U+FFFD.
 */
export function decodeText(bytes: Buffer, { fatal }: { fatal?: boolean } = {}): string {
  const encoding = UTF16_MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding, { fatal }).decode(bytes).replaceAll('\r\n', '\n');
}

/** Users' text cannot move the cursor, start a line or turn the writing direction. */
export function visible(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** With LF line ends and no byte order mark, not even where files were joined. */
export function normalizeLines(text: string): string {
  return /[\r\ufeff]/.test(text)
    ? text.replace(/\r\r?\n|\r/g, '\n').replace(/^\ufeff+/gm, '')
    : text;
}
