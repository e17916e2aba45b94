/** The one interface that every coding tool is driven through. */
import type * as z from 'zod';
import type { ApprovalRequest, QuestionAnswers } from '../protocol/approval-request.ts';
import type { Harness, Permission } from '../protocol/vocabulary.ts';
import type { ProcessLedger } from './processes/ledger.ts';

export type Environment = Record<string, string>;

/** One long-lived tool process holding one conversation. */
export interface CodingAgent {
  /**
   * Finds and starts the tool, resuming `sessionId` when it can, and makes no model request.
   * Resolves at once while the process is alive. Rejects with a `HarnessError`, leaving no process.
   */
  start(sessionId?: string): Promise<SessionStart>;
  /**
   * Runs one turn, starting the tool first if needed. The prompt reaches the model as plain text.
   * Never throws: the stream ends with exactly one `session-result`, after an `error` if it failed.
   */
  runSession(prompt: string, sessionId?: string): AsyncGenerator<AgentEvent, void>;
  /**
   * Adds text to the running turn if that cuts nothing short, which in practice is while a tool call runs.
   * After `true`, `input-taken` comes before this turn's result unless the turn fails or is aborted.
   */
  join(text: string): Promise<boolean>;
  /** Whether the started tool is known to wait for `beforeWrite`. */
  holdsWrites?(): Promise<boolean>;
  /** Ends the running turn and its commands. The process stays warm. */
  abort(): Promise<void>;
  /** Ends the process and all that it started. A running turn ends as `aborted`. Safe to call twice. */
  close(): Promise<void>;
}

export interface CodingAgentOptions {
  type: Harness;
  /** The real path of the folder to work in. */
  folder: string;
  /** The person's folder, where `folder` is a worktree of it. */
  projectFolder?: string;
  /** The tool's whole environment; the adapter adds `BAND_SESSION` and its own switches. */
  environment: Environment;
  /** The person's setting for where the tool is. */
  command?: string;
  model?: string;
  effort?: string;
  permission: Permission;
  /** Model requests allowed for one prompt, where the tool has such a limit. */
  maxTurns?: number;
  /** Instructions that hold for the whole session. */
  roleText?: string;
  /** A private folder named `band` that holds `skills/<name>/SKILL.md`. */
  skillsRoot?: string;
  /** Files and folders that the agent may not read or write, where the tool can deny paths. */
  deniedPaths?: string[];
  /** Served as the MCP server `band`, with no approval. */
  roomTools?: RoomTool[];
  /** Started beside the person's own. One that fails or refuses is left out, and never stops the agent. */
  mcpServers?: McpServer[];
  /** The person's additional command-line arguments, already checked. They go in this order, and into no log or error. */
  extraArguments?: string[];
  /** Tells the room of something that did not stop the agent, such as an MCP server that was left out. */
  warn?(text: string): void;
  /** Asked only for what `permission` leaves to the person. `signal` aborts when the tool stops waiting. */
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalDecision>;
  /** Where the tool can, each call that may write waits for this, and is refused if this fails. */
  beforeWrite?(): Promise<void>;
  processes: ProcessLedger;
  log?(line: string): void;
}

export type McpServer = { name: string } & (
  | { type: 'stdio'; command: string; args: string[]; env: Environment }
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string> }
);

export type ApprovalDecision = { allow: true; answers?: QuestionAnswers } | { allow: false; reason: string };

export interface RoomTool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** Gets checked input. The model sees the returned text, or a thrown error's message as a failed call. */
  run(input: z.infer<Input>): Promise<string>;
}

export interface SessionStart {
  sessionId: string;
  /** False for a new conversation, also when the one asked for could not be resumed. */
  resumed: boolean;
}

/** `room` is one of Band's own tools, and `name` is then the bare `RoomTool` name. */
export type ToolKind = 'room' | 'command' | 'edit' | 'read' | 'search' | 'web' | 'other';

export function mayWrite(kind: ToolKind): boolean {
  return kind === 'command' || kind === 'edit' || kind === 'other';
}

export type AgentEvent =
  /** No model request is made before the reader has dealt with this. `model` is absent if the tool does not name it yet. */
  | ({ type: 'session-start'; model?: string } & SessionStart)
  /** The deltas of one `blockId`, joined, are that block's whole text. */
  | { type: 'text-delta'; blockId: string; text: string }
  /** `summary` is one line for a person: the command, or the path relative to the folder. */
  | { type: 'tool-use'; id: string; kind: ToolKind; name: string; summary: string; input: unknown }
  | { type: 'tool-result'; id: string; output: string; isError: boolean }
  /** The model now has the oldest text that `join` accepted and that it had not seen. */
  | { type: 'input-taken' }
  | { type: 'context-compacted' }
  /** What the turn has used so far, after a model request. It may come before or after that request's tool calls. */
  | { type: 'usage'; usage: TurnUsage }
  | ({ type: 'error' } & Failure)
  | { type: 'session-result'; outcome: 'completed' | 'aborted' | 'failed'; usage: TurnUsage };

/** What this turn alone used. */
export interface TurnUsage {
  model?: string;
  /** Includes the cached ones. */
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  /** Null when the tool does not say, as after a crash. Zero only when no model request was billed. */
  costUsd: number | null;
  /** Set where the turn is known to have been stopped with no model request open, so that none is left out. */
  isWhole?: true;
}

export type FailureReason =
  | 'not-installed'
  | 'missing-capability'
  | 'signed-out'
  /** The tool refuses the agent's model or effort. */
  | 'bad-setting'
  | 'model-error'
  | 'usage-limit'
  | 'max-turns'
  | 'crashed';

export interface Failure {
  reason: FailureReason;
  /** For the person: names the tool, the cause and the fix. */
  message: string;
}

export class HarnessError extends Error implements Failure {
  constructor(
    readonly reason: FailureReason,
    message: string,
  ) {
    super(message);
  }
}
