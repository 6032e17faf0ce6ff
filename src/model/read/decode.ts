import { isUtf8 } from 'node:buffer';
import { SourceFile } from './source';

/** A file that came as bytes. */
export interface DecodedFile extends SourceFile {
  /** Set when the bytes were not UTF-8. */
  readonly encoding?: 'UTF-16' | 'UTF-32' | 'an 8-bit code page';
}

/** Reads UTF-8, UTF-16 and UTF-32, with or without a byte order mark, and else Latin-1. */
export function decodeFile(path: string, bytes: Buffer): DecodedFile {
  // YAML starts with a byte order mark or an ASCII character, so the zeros give the encoding away.
  const start = bytes.toString('hex', 0, 4);
  if (/^(fffe0000|..000000|0000....)$/.test(start)) {
    return { path, text: fromUtf32(bytes, start.startsWith('0000')), encoding: 'UTF-32' };
  }
  const bigEndian = /^(feff|00)/.test(start);
  if (bigEndian || /^(fffe|..00)/.test(start)) {
    const whole = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
    const text = (bigEndian ? whole.swap16() : whole).toString('utf16le');
    return { path, text, encoding: 'UTF-16' };
  }
  const text = bytes.toString('utf8');
  if (isUtf8(bytes)) {
    return { path, text };
  }
  // Windows code pages have quotes and dashes where Latin-1 has controls, which YAML forbids.
  const latin1 = bytes.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  return { path, text: latin1.replace(/[\x80-\x9f]/g, '\ufffd'), encoding: 'an 8-bit code page' };
}

function fromUtf32(bytes: Buffer, bigEndian: boolean): string {
  let text = '';
  for (let at = 0; at + 4 <= bytes.length; at += 4) {
    const point = bigEndian ? bytes.readUInt32BE(at) : bytes.readUInt32LE(at);
    text += String.fromCodePoint(point <= 0x10ffff ? point : 0xfffd);
  }
  return text;
}

/** With LF line ends and no byte order mark, not even where files were joined. */
export function normalized(text: string): string {
  return /[\r\ufeff]/.test(text)
    ? text.replace(/\r\r?\n|\r/g, '\n').replace(/^\ufeff+/gm, '')
    : text;
}
