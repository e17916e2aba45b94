/** What agents changed in a room's files, and taking it back. Paths start at the room's folder, with `/`. */
import * as z from 'zod';

export const ChangedFile = z.object({
  path: z.string(),
  change: z.enum(['added', 'modified', 'deleted', 'renamed']),
  /** The earlier path of a renamed file. */
  from: z.string().optional(),
  /** Null for a binary file. */
  lines: z.object({ added: z.number(), removed: z.number() }).nullable(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

/** The counts are of all files. In a timeline entry, `files` holds only the first 20. */
export const ChangeSummary = z.object({
  files: z.array(ChangedFile),
  fileCount: z.number(),
  added: z.number(),
  removed: z.number(),
});
export type ChangeSummary = z.infer<typeof ChangeSummary>;

export const ChangeScope = z.discriminatedUnion('of', [
  z.object({ of: z.literal('turn'), turnId: z.string().min(1) }),
  /** The turns that worked on a task of the board. */
  z.object({ of: z.literal('task'), number: z.number().int().min(1) }),
  /** What a result card covers. */
  z.object({ of: z.literal('result'), resultId: z.string().min(1) }),
  /** From the start of the latest request to the folder as it is now. */
  z.object({ of: z.literal('request') }),
  /** The work in an agent's worktree that has not landed. `agent` is a name or an id. */
  z.object({ of: z.literal('worktree'), agent: z.string().min(1) }),
]);
export type ChangeScope = z.infer<typeof ChangeScope>;

export const FileSides = z.object({
  /** Null where the file does not exist, or is `omitted`. */
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** Unified hunks, each opening with `@@`, with no file header. Empty when only the name or the mode changed. */
  diff: z.string(),
  omitted: z.enum(['binary', 'too-large']).optional(),
});
export type FileSides = z.infer<typeof FileSides>;

export const Conflict = z.object({
  path: z.string(),
  /** A sentence, such as "Both sides changed the same lines." */
  reason: z.string(),
  /** The lines that clash, between conflict markers. Empty where there are no lines to show. */
  excerpt: z.string(),
});
export type Conflict = z.infer<typeof Conflict>;

export function summarizeChanges(files: ChangedFile[], mostListed = 20): ChangeSummary {
  const total = (side: 'added' | 'removed'): number =>
    files.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
  const listed = files.slice(0, mostListed);
  return { files: listed, fileCount: files.length, added: total('added'), removed: total('removed') };
}
