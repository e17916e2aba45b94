/** Decodes a text file by its byte-order mark, and encodes it again the same way. */
export interface Encoding {
  name: 'utf-8' | 'utf-16le' | 'utf-16be';
  byteOrderMark: boolean;
}

export interface DecodedText {
  /** Without the byte-order mark. */
  text: string;
  encoding: Encoding;
  /** The first line whose bytes are not valid in that encoding, if any. */
  invalidLine?: number;
}

export function decodeText(bytes: Buffer): DecodedText {
  const name = encodingName(bytes);
  // Decoding and encoding both keep the mark, so valid bytes come back exactly as they were.
  const whole = new TextDecoder(name, { ignoreBOM: true }).decode(bytes);
  const encoding = { name, byteOrderMark: whole.startsWith('\ufeff') };
  const text = encoding.byteOrderMark ? whole.slice(1) : whole;
  if (encodeText(text, encoding).equals(bytes)) return { text, encoding };
  return { text, encoding, invalidLine: lineAt(text, text.indexOf('\ufffd')) };
}

export function encodeText(text: string, { name, byteOrderMark }: Encoding): Buffer {
  const bytes = Buffer.from(byteOrderMark ? `\ufeff${text}` : text, name === 'utf-8' ? 'utf8' : 'utf16le');
  return name === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Counts from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** With no mark, UTF-16 still shows by the zero half of its first character, where that is ASCII. */
function encodingName([first, second]: Buffer): Encoding['name'] {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}
