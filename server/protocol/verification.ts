/** Checks and reviews: the evidence that a request's changes are done. */
import * as z from 'zod';

/** Shell commands, run in order in the room's folder. */
export const CheckCommands = z.array(z.string().trim().min(1).max(2000)).max(20);

export const CheckResult = z.object({
  command: z.string(),
  /** Those after a failed one are `skipped`. A `stopped` one was ended by Stop, or with the server. */
  state: z.enum(['waiting', 'running', 'passed', 'failed', 'timed-out', 'skipped', 'stopped']),
  exitCode: z.number().nullable(),
  milliseconds: z.number(),
  /** The head and tail of a long output. */
  output: z.string(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const Verdict = z.enum(['approve', 'request_changes']);
export type Verdict = z.infer<typeof Verdict>;

/** A `lapsed` result was for files that have changed since. */
export const Evidence = z.object({
  checks: z.object({
    /** `none` means that the room has no checks. */
    state: z.enum(['passed', 'failed', 'lapsed', 'not-run', 'none']),
    results: z.array(CheckResult.omit({ output: true })),
  }),
  review: z.object({
    /** `none` means that the room has no reviewer. */
    state: z.enum(['approved', 'changes-requested', 'lapsed', 'missing', 'none']),
    /** Those who gave the verdict, or who owe one. */
    reviewers: z.array(z.string()),
  }),
});
export type Evidence = z.infer<typeof Evidence>;
