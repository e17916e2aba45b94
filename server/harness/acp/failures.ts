/** Sorts what goes wrong with an ACP tool into Band's failure reasons, each with its cause and fix. */
import { RequestError } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { harnessCommands, harnessTitles } from '../../protocol/vocabulary.ts';
import { HarnessError } from '../coding-agent.ts';
import { failureOfArguments } from '../extra-arguments/refused.ts';
import { endedUnexpectedly, lastOutput, sentence } from '../failure-wording.ts';
import { npmPackages } from '../finding/find-tool.ts';
import type { ProcessExit } from '../processes/ledger.ts';
import type { AcpHarness } from './profile.ts';

/** A model request that failed, as the tool tells it. */
export interface ModelError {
  message: string;
  /** The provider's HTTP status. */
  status?: number;
}

const authenticationRequired = -32000;
const methodNotFound = -32601;

const signInSteps: Record<AcpHarness, string> = {
  copilot: 'Run `copilot login` in a terminal',
  omp: 'Run `omp` in a terminal and type /login',
  opencode: 'Run `opencode auth login` in a terminal',
};

export function signedOut(harness: AcpHarness, otherWay = ''): HarnessError {
  return new HarnessError(
    'signed-out',
    `${harnessTitles[harness]} is not signed in. ${signInSteps[harness]}${otherWay}, then try again.`,
  );
}

export function badSetting(harness: AcpHarness, cause: string): HarnessError {
  return new HarnessError(
    'bad-setting',
    `${harnessTitles[harness]} ${sentence(cause)} Choose another with \`band agent edit\`.`,
  );
}

export function lacks(harness: AcpHarness, cause: string): HarnessError {
  return new HarnessError(
    'missing-capability',
    `Band cannot drive this copy of ${harnessTitles[harness]}: ${sentence(cause)} ` +
      `Update it with \`npm install -g ${npmPackages[harness]}\`.`,
  );
}

export function exitFailure(
  harness: AcpHarness,
  exit: ProcessExit,
  stderr: string,
  hasAnswered: boolean,
): HarnessError {
  const title = harnessTitles[harness];
  if (exit.error) {
    const message = `${title} could not be started: ${exit.error.message}. Install it again.`;
    return new HarnessError('not-installed', message);
  }
  const tail = lastOutput(stderr);
  if (exit.code === 127 && /\bbun\b/.test(tail)) {
    const message = `${title} needs Bun, which is not on PATH. Install it with \`npm install -g bun\`.`;
    return new HarnessError('not-installed', message);
  }
  const refusal = !hasAnswered && failureOfArguments(harness, tail);
  if (refusal) return new HarnessError(refusal.reason, refusal.message);
  const refusedArguments = /unrecognized|unexpected argument|unknown (option|flag|(sub)?command)|usage:/i;
  if (!hasAnswered && (exit.code === 0 || refusedArguments.test(stderr))) {
    return lacks(harness, `it did not start as an ACP agent${tail && ` (${tail})`}`);
  }
  return endedUnexpectedly(title, exit, tail);
}

/** For anything thrown while starting the tool or a turn. */
export function asFailure(harness: AcpHarness, error: unknown): HarnessError {
  if (error instanceof HarnessError) return error;
  const cause = causeOf(error);
  if (error instanceof RequestError) {
    if (error.code === authenticationRequired) return signedOut(harness);
    if (error.code === methodNotFound) return lacks(harness, cause);
    if (/reasoning.effort/i.test(cause)) return badSetting(harness, `cannot use this effort: ${cause}`);
  }
  return new HarnessError(
    'crashed',
    `${harnessTitles[harness]} could not go on: ${sentence(cause)} ` +
      `Check that \`${harnessCommands[harness]}\` runs in this folder.`,
  );
}

export function modelFailure(harness: AcpHarness, error: ModelError): HarnessError {
  const title = harnessTitles[harness];
  const cause = sentence(error.message);
  const status = error.status ?? Number(/^\d{3}\b/.exec(cause)?.[0]);
  if (status === 429 || status === 402 || /\b(rate|usage).?limit|quota|credit balance/i.test(cause)) {
    const message = `${title} reached a usage limit: ${cause} Continue once the limit has reset.`;
    return new HarnessError('usage-limit', message);
  }
  if (status === 401 || /^No API key/i.test(cause)) {
    const message = `${title}'s sign-in was refused: ${cause} ${signInSteps[harness]}, then try again.`;
    return new HarnessError('signed-out', message);
  }
  if (/\bmodel\b.{0,80}\b(not (found|supported|available)|does not exist)|reasoning[._]effort/i.test(cause)) {
    return badSetting(harness, `cannot use this model or effort: ${cause}`);
  }
  return new HarnessError('model-error', `${title}'s model request failed: ${cause} Try again.`);
}

const Details = z.object({ details: z.string() });

/** An internal error often has its reason in `data.details`. */
export function causeOf(error: unknown): string {
  const details = error instanceof RequestError ? Details.safeParse(error.data).data?.details : undefined;
  return details ?? (error instanceof Error ? error.message : String(error)).replace(/^Internal error: /, '');
}
