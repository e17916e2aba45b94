/** What an agent can ask the person for, in the same words whichever coding tool asks. */
import * as z from 'zod';

export const FileChange = z.object({
  /** Absolute. */
  path: z.string(),
  change: z.enum(['add', 'update', 'delete']),
  /** Absolute, when the file also moves. */
  movedTo: z.string().optional(),
  /** Unified hunks, each opening with `@@`, with no file header. */
  diff: z.string(),
});
export type FileChange = z.infer<typeof FileChange>;

export const Question = z.object({
  id: z.string(),
  text: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  multiple: z.boolean(),
});
export type Question = z.infer<typeof Question>;

export const ApprovalRequest = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('command'),
    command: z.string(),
    /** Absolute. */
    directory: z.string().optional(),
    reason: z.string().optional(),
  }),
  z.object({ kind: z.literal('edit'), changes: z.array(FileChange), reason: z.string().optional() }),
  /** Reading an absolute path outside the room's folder. */
  z.object({ kind: z.literal('read'), path: z.string() }),
  /** `target` is the URL to fetch or the words to search for. */
  z.object({ kind: z.literal('web'), action: z.enum(['search', 'fetch']), target: z.string() }),
  z.object({ kind: z.literal('question'), questions: z.array(Question) }),
  z.object({ kind: z.literal('plan'), plan: z.string() }),
  /** Someone other than the agent's owner wants it to take a turn. */
  z.object({ kind: z.literal('consent'), personId: z.string(), personName: z.string() }),
  /** A file of the project wants something run or allowed. The answer holds until that part of the file changes. */
  z.object({
    kind: z.literal('project-file'),
    /** Relative to the room's folder. */
    path: z.string(),
    /** One line for each thing that takes effect, with no secret in it. */
    effects: z.array(z.string()),
    /** Stands for that part of the file. */
    digest: z.string(),
  }),
  /** Anything that Band does not know. `detail` is the tool's own request, as text. */
  z.object({
    kind: z.literal('other'),
    tool: z.string(),
    detail: z.string(),
    /** Set when `tool` is one tool of the model's, so that allowing its every use has a clear meaning. */
    isModelTool: z.boolean().optional(),
  }),
]);
export type ApprovalRequest = z.infer<typeof ApprovalRequest>;
export type ProjectFileRequest = Extract<ApprovalRequest, { kind: 'project-file' }>;

/** The chosen labels, or typed text, for each question id. */
export const QuestionAnswers = z.record(z.string(), z.array(z.string()));
export type QuestionAnswers = z.infer<typeof QuestionAnswers>;
