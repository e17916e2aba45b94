/** Sends a comment so that the room reads the lines that the person saw, even if the file has changed since. */
import * as z from 'zod';
import { excerptMarkdown } from '../../../server/protocol/excerpt.ts';
import * as protocol from '../../../server/protocol/index.ts';
import type { ServerConnection } from '../connection.ts';
import type { SideAddress } from './documents.ts';

export const LineComment = z.object({
  /** Counts from 1. */
  line: z.number(),
  /** The lines as they were on screen. */
  quote: z.array(z.string()),
  text: z.string(),
  idempotencyKey: z.string(),
});
export type LineComment = z.infer<typeof LineComment>;

export async function deliverComment(
  server: Pick<ServerConnection, 'request'>,
  { roomId, scope, path, side }: Pick<SideAddress, 'roomId' | 'scope' | 'path' | 'side'>,
  comment: LineComment,
): Promise<protocol.MessageEntry> {
  const { quote, text, idempotencyKey } = comment;
  const sides = await server
    .request(protocol.readChangedFile, { roomId, scope, path })
    .catch((error: unknown) => {
      if (error instanceof protocol.Refusal && error.reason === 'not-found') return undefined;
      throw error;
    });
  const line = presentLine(sides?.[side] ?? '', comment);
  if (line !== undefined) {
    const place = { roomId, scope, path, side, line, endLine: line + quote.length - 1 };
    return (await server.request(protocol.commentOnChange, { ...place, text, idempotencyKey })).message;
  }
  const lines = { firstLine: comment.line, lastLine: comment.line + quote.length - 1 };
  const excerpt = excerptMarkdown({ path, ...lines, text: `${quote.join('\n')}\n` });
  const message = `${text}\n\nThis is about an earlier version of the file:\n\n${excerpt}`;
  return (await server.request(protocol.sendMessage, { roomId, text: message, idempotencyKey })).message;
}

/** Where the quoted lines begin now: where they were, or else in the one other place that has them. */
export function presentLine(
  text: string,
  { line, quote }: Pick<LineComment, 'line' | 'quote'>,
): number | undefined {
  if (text === '') return undefined;
  const lines = text.replace(/^\uFEFF|\r?\n$/g, '').split(/\r?\n/);
  const beginsAt = (index: number): boolean =>
    quote.every((quoted, offset) => lines[index + offset] === quoted);
  if (beginsAt(line - 1)) return line;
  const [only, ...others] = [...lines.keys()].filter(beginsAt);
  return only !== undefined && others.length === 0 ? only + 1 : undefined;
}
