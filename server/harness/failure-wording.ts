/** The words that the adapters share for a tool that failed. */
import { stripVTControlCharacters } from 'node:util';
import { HarnessError } from './coding-agent.ts';
import type { ProcessExit } from './processes/ledger.ts';

export function lastOutput(stderr: string): string {
  return stripVTControlCharacters(stderr).trim().split('\n').slice(-8).join('\n').slice(-1500);
}

export function endedUnexpectedly(title: string, exit: ProcessExit, tail: string): HarnessError {
  const how = exit.signal ? `by ${exit.signal}` : `with exit code ${exit.code}`;
  const output = tail && ` Its last output:\n${tail}`;
  return new HarnessError(
    'crashed',
    `${title} ended unexpectedly ${how}. Try again, or run \`band doctor\`.${output}`,
  );
}

export function sentence(text: string): string {
  return text.trim().replace(/(?<![.!?])$/, '.');
}
