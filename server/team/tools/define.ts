/** Helpers that every room tool uses. */
import * as z from 'zod';
import type { RoomTool } from '../../harness/coding-agent.ts';

export function defineTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.infer<z.ZodObject<Shape>>) => Promise<string>,
): RoomTool<z.ZodObject<Shape>> {
  return { name, description, input: z.object(shape), run };
}

/** Written as a refinement, which adds nothing to the schema that each model request carries. */
export const wholeNumber = z.number().refine((value) => Number.isSafeInteger(value) && value >= 1, {
  error: 'must be a whole number, 1 or more',
});
