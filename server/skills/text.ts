/** Turns the bytes of a Markdown file into text with plain line ends. */
import { Flaw, type Remarks } from './problems.ts';

const BYTE_ORDER_MARKS = { fffe: 'utf-16le', feff: 'utf-16be' } as Record<string, string | undefined>;

export function decodeMarkdown(bytes: Buffer, remarks: Remarks): string {
  const wide = BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)];
  const text = decode(bytes, wide ?? 'utf-8');
  if (text.includes('\0'))
    throw new Flaw('It is not UTF-8 text. Save it as UTF-8.', { line: lineOf(text, '\0') });
  if (wide) remarks.mend('It is UTF-16, not UTF-8.', 'Band converts it.', 1);
  else if (bytes.toString('hex', 0, 3) === 'efbbbf')
    remarks.mend('It starts with a byte order mark.', 'Band drops the mark.', 1);
  if (text.includes('\r'))
    remarks.warn('Its lines end in CRLF or CR. Band converts them.', lineOf(text, '\r'));
  return text.replace(/\r\n?/g, '\n');
}

function decode(bytes: Buffer, encoding: string): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const line = lineOf(new TextDecoder(encoding).decode(bytes), '\ufffd');
    throw new Flaw('It is not UTF-8 text. Save it as UTF-8.', { line });
  }
}

function lineOf(text: string, character: string): number {
  return text.slice(0, text.indexOf(character)).split('\n').length;
}
