/** The text of a file, without a byte order mark and with LF line ends. */
export function textOf(bytes: Buffer): string {
  return new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
}
