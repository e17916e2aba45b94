/** Checks what a caller sent, and words the refusal field by field. */
import type * as z from 'zod';
import { Refusal } from '../refusal.ts';

const REPORTED_ISSUES = 10;

/** `whole` names the input where the fault is not in one of its fields. */
export function parseInput<Value>(schema: z.ZodType<Value>, input: unknown, whole: string): Value {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const details: Record<string, string[]> = {};
  for (const issue of result.error.issues.slice(0, REPORTED_ISSUES)) {
    (details[issue.path.join('.') || whole] ??= []).push(issue.message);
  }
  const summary = Object.entries(details).map(([field, faults]) => `${field}: ${faults.join(', ')}`);
  throw new Refusal(422, 'validation_error', summary.join('; '), details);
}
