/** Reads what a person gives: a message from an argument or standard input, and answers to a question. */
import { limits, count, Refusal } from '../../server/protocol/index.ts';
import { wrongUsage } from './exit-codes.ts';

/** No encoding takes more bytes for one unit of text, even with CRLF line ends. */
const MOST_BYTES = 4 * limits.messageCharacters + 16;

/** `-` stands for standard input. `what` names the text in errors. */
export async function readMessage(argument: string, what: 'task' | 'message'): Promise<string> {
  const text = argument === '-' ? decodeText(await readStandardInput(what)).trimEnd() : argument;
  if (!text.trim())
    throw wrongUsage(`The ${what} is empty. Give it in quotes, or as - to read standard input.`);
  if (text.length > limits.messageCharacters) throw tooLong(what);
  return text;
}

/** Windows PowerShell writes UTF-16 with a byte order mark, and Windows programs end lines with CRLF. */
export function decodeText(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  let text: string | undefined;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    text = undefined;
  }
  if (text === undefined || text.includes('\0')) {
    throw wrongUsage(
      'Standard input is not text in UTF-8, or in UTF-16 with a byte order mark. Save it as UTF-8.',
    );
  }
  return text.replaceAll('\r\n', '\n');
}

async function readStandardInput(what: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) throw tooLong(what);
  }
  return Buffer.concat(chunks);
}

function tooLong(what: string): Refusal {
  const limit = count(limits.messageCharacters);
  return new Refusal(
    'too-large',
    `The ${what} is over the limit of ${limit} characters. Put the long part in a file, and name the file.`,
  );
}
