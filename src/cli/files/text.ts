const UTF16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/**
 * The text of a file, without a byte order mark and with LF line ends. With `fatal`, bytes that
 * are not text throw instead of becoming U+FFFD.
 */
export function textOf(bytes: Buffer, { fatal }: { fatal?: boolean } = {}): string {
  const encoding = UTF16_MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding, { fatal }).decode(bytes).replaceAll('\r\n', '\n');
}
