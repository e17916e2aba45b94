/** Words the person's comment on changed lines as a room message. */
import { codeSpan, excerptMarkdown } from '../../protocol/excerpt.ts';
import { count, Refusal, type CheckedParamsOf, type commentOnChange } from '../../protocol/index.ts';
import { clip } from '../clip.ts';
import type { ScopedFile } from './scopes.ts';

const QUOTED_BYTES = 8000;

export type Comment = Pick<CheckedParamsOf<typeof commentOnChange>, 'side' | 'line' | 'endLine' | 'text'>;

/** The code comes first, so that a fence which the comment leaves open cannot turn it into prose. */
export function describeComment(
  changed: ScopedFile,
  comment: Comment,
  addressee: string | undefined,
): string {
  const opening = `${addressee === undefined ? '' : `@${addressee} `}On`;
  const where = comment.side === 'before' ? `${opening} the earlier` : opening;
  return `${where} ${quote(changed, comment)}\n${comment.text}`;
}

function quote({ file, sides }: ScopedFile, { side, line, endLine = line }: Comment): string {
  // Mentions are found by a reader that knows code spans of at most two backticks.
  const path = ((side === 'before' && file.from) || file.path).replaceAll('`', '%60');
  if (endLine < line) throw new Refusal('invalid-input', `endLine ${endLine} comes before line ${line}.`);
  if (sides.omitted) return `${codeSpan(path)}\n`;
  const lines = sides[side]?.split(/\r?\n/);
  if (!lines) {
    const other = side === 'after' ? 'before' : 'after';
    throw new Refusal(
      'invalid-input',
      `The file does not exist ${side} the change. Comment on the side "${other}".`,
    );
  }
  if (line > lines.length)
    throw new Refusal('invalid-input', `There is no line ${count(line)} in that file ${side} the change.`);
  const lastLine = Math.min(endLine, lines.length);
  const text = clip(lines.slice(line - 1, lastLine).join('\n'), QUOTED_BYTES);
  return excerptMarkdown({ path, firstLine: line, lastLine, text });
}
