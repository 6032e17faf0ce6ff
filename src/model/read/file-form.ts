// For the file-form rule, which reports the encodings that kubeadm refuses. Such a file must be
// read to know that it is kubeadm's at all. Everything else uses `decodeText`.
import { isUtf8 } from 'node:buffer';
import { TextProblem } from './parse';
import { SourceFile } from './source';

/** A file that came as bytes. */
export interface InspectedFile extends SourceFile {
  /** Set when the bytes were not UTF-8. */
  readonly encoding?: 'UTF-16' | 'UTF-32' | 'an 8-bit code page';
}

/** Reads UTF-8, UTF-16 and UTF-32, with or without a byte order mark, and else Latin-1. */
export function inspectEncoding(path: string, bytes: Buffer): InspectedFile {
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
  if (isUtf8(bytes)) {
    return { path, text: bytes.toString() };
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

export function encodingProblems({ encoding, text }: InspectedFile): TextProblem[] {
  const remedy = 'Save it as UTF-8 with LF line ends.';
  const message = encoding
    ? `The file is in ${encoding}. kubeadm reads only UTF-8: it refuses this, or drops all but the first document.`
    : 'The lines end in a lone CR, so kubeadm finds no "---" and drops all but the first document.';
  return encoding || /\r---/.test(text) ? [{ kind: 'form', line: 1, message, remedy }] : [];
}
