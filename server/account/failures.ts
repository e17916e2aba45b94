/** Words for a sign-in that failed. */
import { errorMessage, oneLine, Refusal } from '../protocol/index.ts';

export function misconfigured(cause: string): Refusal {
  return new Refusal(
    'sign-in-misconfigured',
    `${cause} Ask whoever runs the hub to check its sign-in settings.`,
  );
}

/** "fetch failed" says nothing; its cause does. */
export function describeFault(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  return oneLine(errorMessage(cause) || ((cause as NodeJS.ErrnoException).code ?? 'no answer'), 300);
}
