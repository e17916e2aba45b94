/** Blames the person's additional arguments when a tool fails and quotes one of them. */
import { harnessTitles, type Harness } from '../../protocol/vocabulary.ts';
import type { Failure } from '../coding-agent.ts';
import { hiddenArgument } from './scrub.ts';

/** `said` has been scrubbed. */
export function failureOfArguments(harness: Harness, said: string): Failure | undefined {
  if (!said.includes(hiddenArgument)) return undefined;
  return {
    reason: 'bad-setting',
    message: `${harnessTitles[harness]} refused an additional CLI argument. Correct it with \`band agent edit\`. It said:\n${said}`,
  };
}
