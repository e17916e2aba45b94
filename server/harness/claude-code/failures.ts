/** Works out why Claude Code cannot start or why a turn failed, and says what to do about it. */
import type {
  SDKAssistantMessageError,
  SDKControlInitializeResponse,
  SDKResultMessage,
} from '@anthropic-ai/claude-agent-sdk';
import type { Failure } from '../coding-agent.ts';
import type { ProcessExit } from '../processes/ledger.ts';

const signIn = 'Run `claude auth login`, or set ANTHROPIC_API_KEY.';

export function failureOfAccount({ account }: SDKControlInitializeResponse): Failure | undefined {
  // Only a plain "none" counts: a cloud provider has its own credentials, and silence proves nothing.
  const signedOut =
    account?.tokenSource === 'none' &&
    (account.apiKeySource ?? 'none') === 'none' &&
    (account.apiProvider ?? 'firstParty') === 'firstParty';
  return signedOut ? { reason: 'signed-out', message: `Claude Code is not signed in. ${signIn}` } : undefined;
}

/** Claude Code would ignore an effort that it does not know. It takes more model names than it lists. */
export function failureOfEffort(
  { models }: SDKControlInitializeResponse,
  { model = 'default', effort }: { model?: string; effort?: string },
): Failure | undefined {
  if (!effort || !models?.length) return undefined;
  const listed = models.filter((each) => each.value === model || each.resolvedModel === model);
  const efforts = new Set<string>(
    (listed.length > 0 ? listed : models).flatMap((each) => each.supportedEffortLevels ?? []),
  );
  if (efforts.has(effort)) return undefined;
  const fix = efforts.size > 0 ? `Choose one of: ${[...efforts].join(', ')}.` : 'Leave the effort unset.';
  return {
    reason: 'bad-setting',
    message: `Claude Code has no effort "${effort}" for the model "${model}". ${fix}`,
  };
}

/** `modelError` is from the turn's last assistant message: the result itself may call a failure a success. */
export function failureOfResult(
  result: SDKResultMessage,
  modelError: SDKAssistantMessageError | undefined,
  scrub: (said: string) => string,
): Failure | undefined {
  if (result.subtype === 'error_max_turns') {
    return {
      reason: 'max-turns',
      message: 'Claude Code used all the model requests allowed for one prompt. Continue, or raise maxTurns.',
    };
  }
  if (result.subtype === 'error_max_budget_usd') {
    return {
      reason: 'usage-limit',
      message:
        'Claude Code has spent the budget in its additional CLI arguments. Raise it with `band agent edit`, then stop and start the agent.',
    };
  }
  if (result.subtype === 'success' && !result.is_error) return undefined;
  const said =
    scrub(result.subtype === 'success' ? result.result : result.errors.join(' ')) || result.subtype;
  switch (modelError) {
    case 'authentication_failed':
    case 'oauth_org_not_allowed':
      return { reason: 'signed-out', message: `Claude Code's sign-in was refused (${said}). ${signIn}` };
    case 'cloud_credential_error':
      return {
        reason: 'signed-out',
        message: `Claude Code has no working cloud credentials (${said}). Sign in to your cloud provider again.`,
      };
    case 'rate_limit':
    case 'billing_error':
      return {
        reason: 'usage-limit',
        message: `Claude Code reached a usage limit (${said}). Continue once it has reset or been raised.`,
      };
    case 'model_not_found':
      return {
        reason: 'bad-setting',
        message: `Claude Code cannot use this model (${said}). Choose one that \`band doctor\` lists.`,
      };
    default:
      return { reason: 'model-error', message: `Claude Code's model request failed (${said}). Try again.` };
  }
}

/** A hook that blocks the prompt ends the turn as a success, which would lose the message in silence. */
export function failureOfUnreadPrompt(result: SDKResultMessage, scrub: (said: string) => string): Failure {
  const said =
    result.subtype === 'success' && result.result ? ` (${scrub(result.result).split('\n\n')[0]})` : '';
  return {
    reason: 'model-error',
    message: `Claude Code ended the turn without asking the model${said}. Check its UserPromptSubmit hooks.`,
  };
}

export function failureOfExit(path: string, exit: ProcessExit | undefined, lastWords: string): Failure {
  if (exit?.error) {
    return {
      reason: 'not-installed',
      message: `Claude Code at ${path} could not be started (${exit.error.message}). Check that it runs, and that the folder still exists.`,
    };
  }
  const refusal = /^.*\b(unknown option|is invalid\. Allowed choices)\b.*$/im.exec(lastWords)?.[0];
  if (refusal) {
    return {
      reason: 'missing-capability',
      message: `Claude Code at ${path} lacks something that Band needs (${refusal}). Update it with \`claude update\`.`,
    };
  }
  const how = !exit
    ? 'stopped answering'
    : exit.signal
      ? `was ended by ${exit.signal}`
      : `exited with code ${exit.code}`;
  const advice = `Claude Code ${how}. Try again; if it keeps happening, run \`claude doctor\`.`;
  return { reason: 'crashed', message: lastWords ? `${advice} It last said:\n${lastWords}` : advice };
}
