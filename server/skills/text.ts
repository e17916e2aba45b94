/** Turns the bytes of a Markdown file into text with plain line ends. */
import { decodeText, lineAt } from '../storage/encoding.ts';
import { Flaw, type Remarks } from './problems.ts';

export function decodeMarkdown(bytes: Buffer, remarks: Remarks): string {
  const { text, encoding, invalidLine } = decodeText(bytes);
  const line = invalidLine ?? (text.includes('\0') ? lineAt(text, text.indexOf('\0')) : undefined);
  if (line !== undefined) throw new Flaw('It is not UTF-8 text. Save it as UTF-8.', { line });
  if (encoding.name !== 'utf-8') remarks.mend('It is UTF-16, not UTF-8.', 'Band converts it.', 1);
  else if (encoding.byteOrderMark)
    remarks.mend('It starts with a byte order mark.', 'Band drops the mark.', 1);
  if (text.includes('\r'))
    remarks.warn('Its lines end in CRLF or CR. Band converts them.', lineAt(text, text.indexOf('\r')));
  return text.replace(/\r\n?/g, '\n');
}
