/** Puts a run of the checks into words for a model. */
import { describeCheck, oneLine } from '../../protocol/index.ts';
import { quoted } from '../../roles/memory/extract.ts';
import { clip } from '../clip.ts';
import type { CheckRun } from './check-records.ts';

const MOST_BYTES = 6000;
/** Shared among the commands. A character can take three bytes. */
const COMMAND_CHARACTERS = 800;

/** Each command with how it ended, and the quoted output of the one that failed, within 6 KB. */
export function describeRun({ results }: CheckRun): string {
  const share = Math.floor(COMMAND_CHARACTERS / results.length);
  const list = quoted(
    results.map((result) => `${oneLine(result.command, share)}: ${describeCheck(result)}`).join('\n'),
  );
  const failed = results.find(({ state }) => state === 'failed' || state === 'timed-out');
  if (!failed) return list;
  if (failed.output === '') return `${list}\nThe check that failed printed nothing.`;
  // Cut before it is quoted, so that no line loses its mark. The marks take room of their own.
  for (let bytes = MOST_BYTES; ; bytes = Math.floor(bytes * 0.9)) {
    const text = `${list}\nThe check that failed printed:\n${quoted(clip(failed.output, bytes))}`;
    if (Buffer.byteLength(text) <= MOST_BYTES) return text;
  }
}
