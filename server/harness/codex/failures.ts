/** Sorts what goes wrong with Codex into Band's failure reasons, each with its cause and fix. */
import * as z from 'zod';
import { HarnessError } from '../coding-agent.ts';
import { failureOfArguments } from '../extra-arguments/refused.ts';
import { endedUnexpectedly, lastOutput, sentence } from '../failure-wording.ts';
import type { ProcessExit } from '../processes/ledger.ts';
import type { TurnError } from './messages.ts';

const signIn = 'Run `codex login` in a terminal, then try again.';

export function signedOut(): HarnessError {
  return new HarnessError('signed-out', `Codex is not signed in. ${signIn}`);
}

export function lacks(cause: string): HarnessError {
  return new HarnessError(
    'missing-capability',
    `Band cannot drive this copy of Codex: ${cause}. Update it with \`npm install -g @openai/codex\`.`,
  );
}

export function exitFailure(exit: ProcessExit, stderr: string, hasAnswered: boolean): HarnessError {
  if (exit.error) {
    return new HarnessError(
      'not-installed',
      `Codex could not be started: ${exit.error.message}. Install it again.`,
    );
  }
  const tail = lastOutput(stderr);
  const refusal = !hasAnswered && failureOfArguments('codex', tail);
  if (refusal) return new HarnessError(refusal.reason, refusal.message);
  const refusedArguments =
    /unrecognized|unexpected argument|unknown (sub)?command|usage:|not a (tty|terminal)/i;
  if (!hasAnswered && (exit.code === 0 || refusedArguments.test(stderr))) {
    return lacks(`it has no \`app-server\` command${tail && ` (${tail})`}`);
  }
  return endedUnexpectedly('Codex', exit, tail);
}

/** For anything thrown while starting Codex or a turn. */
export function asFailure(error: unknown): HarnessError {
  if (error instanceof HarnessError) return error;
  const cause = error instanceof Error ? error.message : String(error);
  const refusal = failureOfArguments('codex', cause);
  if (refusal) return new HarnessError(refusal.reason, refusal.message);
  return new HarnessError(
    'crashed',
    `Codex could not go on: ${sentence(cause)} Check that \`codex\` runs in this folder.`,
  );
}

const HttpFailure = z.record(z.string(), z.object({ httpStatusCode: z.number() }));
const ProviderError = z.object({ error: z.object({ message: z.string() }) });

export function turnFailure(error: TurnError | null | undefined): HarnessError {
  const cause = sentence(providerMessage(error?.message ?? 'Codex gave no reason'));
  const kind = typeof error?.codexErrorInfo === 'string' ? error.codexErrorInfo : '';
  const status = Object.values(HttpFailure.safeParse(error?.codexErrorInfo).data ?? {})[0]?.httpStatusCode;

  if (status === 429 || /(Limit|Budget)Exceeded$/.test(kind)) {
    return new HarnessError(
      'usage-limit',
      `Codex reached a usage limit: ${cause} Continue once the limit has reset.`,
    );
  }
  if (status === 401 || kind === 'unauthorized') {
    return new HarnessError('signed-out', `Codex's sign-in was refused: ${cause} ${signIn}`);
  }
  if (cause.startsWith('Missing environment variable')) {
    return new HarnessError(
      'signed-out',
      `Codex has no key for its model provider. ${cause} Set it and try again.`,
    );
  }
  if (kind === 'modelNotFound' || /reasoning[._]effort|model is not supported/.test(error?.message ?? '')) {
    const fix = 'Choose another with `band agent edit`; `band doctor` lists them.';
    return new HarnessError('bad-setting', `Codex cannot use this model or effort: ${cause} ${fix}`);
  }
  return new HarnessError('model-error', `Codex's model request failed: ${cause} Try again.`);
}

/** For some statuses Codex passes on the provider's whole JSON body. */
function providerMessage(message: string): string {
  try {
    return ProviderError.parse(JSON.parse(message)).error.message;
  } catch {
    return message;
  }
}
