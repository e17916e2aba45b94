/** The script language: what the model answers to one request, in the same words for every coding tool. */
import type { ModelRequest } from './request.ts';

/** Relative paths start at the folder that the coding tool works in. */
export type Action =
  | { kind: 'say'; text: string }
  | { kind: 'command'; command: string; escalate?: boolean }
  | { kind: 'write'; path: string; content: string }
  | { kind: 'edit'; path: string; oldText: string; newText: string }
  | { kind: 'read'; path: string }
  | { kind: 'room'; name: string; input: object }
  | { kind: 'raw'; name: string; input: object | string };

export interface Usage {
  /** Includes the cached ones. */
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
}

export interface Reply {
  actions: Action[];
  usage?: Partial<Usage>;
  failure?: { status: number; message: string; type?: string; headers?: Record<string, string> };
  /** Called when the answer gets to `at`; the answer goes on once the promise resolves. */
  pause?: { at: 'start' | 'mid-stream' | 'each-word'; wait(request: ModelRequest): Promise<void> };
}

export type Responder = (request: ModelRequest) => Reply | Promise<Reply>;
export type Step = Reply | Responder;

export interface HeldReply extends Reply {
  /** Resolves when a request is waiting at the hold. */
  reached: Promise<ModelRequest>;
  release(): void;
}

export const defaultUsage: Usage = { inputTokens: 1000, cachedInputTokens: 200, outputTokens: 50 };

/** On its own, this ends the turn. */
export function say(text: string): Reply {
  return { actions: [{ kind: 'say', text }] };
}

/** Codex asks to leave its sandbox whenever its policy lets it ask, unless `escalate` says otherwise. */
export function runCommand(command: string, options: { escalate?: boolean } = {}): Reply {
  return { actions: [{ kind: 'command', command, ...options }] };
}

export function writeFile(path: string, content: string): Reply {
  return { actions: [{ kind: 'write', path, content }] };
}

/** `oldText` occurs once in the file, and need not be whole lines. */
export function editFile(path: string, oldText: string, newText: string): Reply {
  return { actions: [{ kind: 'edit', path, oldText, newText }] };
}

export function readFile(path: string): Reply {
  return { actions: [{ kind: 'read', path }] };
}

/** Calls one of Band's tools by its bare name, such as `send_message`. */
export function roomTool(name: string, input: object = {}): Reply {
  return { actions: [{ kind: 'room', name, input }] };
}

/** Calls a tool by the coding tool's own name. For Codex, text input makes it a custom tool call. */
export function rawTool(name: string, input: object | string): Reply {
  return { actions: [{ kind: 'raw', name, input }] };
}

/** Several steps in one answer, such as a remark and then a tool call. */
export function together(...replies: Reply[]): Reply {
  return { actions: replies.flatMap((reply) => reply.actions) };
}

/** An HTTP error. `type` is the vendor's word for it, such as `usage_limit_reached`. */
export function fail(
  status: number,
  message: string,
  details: { type?: string; headers?: Record<string, string> } = {},
): Reply {
  return { actions: [], failure: { status, message, ...details } };
}

/** Reports other token counts. A count near the context window makes the tool compact. */
export function withUsage(reply: Reply, usage: Partial<Usage>): Reply {
  return { ...reply, usage };
}

/** Sends nothing until the test calls `release`. */
export function hold(reply: Reply): HeldReply {
  return held(reply, 'start');
}

/** Sends the first half of the reply's first text, and the rest when the test calls `release`. */
export function holdMidStream(reply: Reply): HeldReply {
  if (!reply.actions.some((action) => action.kind === 'say'))
    throw new Error('holdMidStream needs a say step.');
  return held(reply, 'mid-stream');
}

/** Streams the text, and waits after each word. */
export function wordByWord(text: string, wait: () => Promise<void>): Reply {
  return { ...say(text), pause: { at: 'each-word', wait } };
}

function held(reply: Reply, at: 'start' | 'mid-stream'): HeldReply {
  let release!: () => void;
  let arrive!: (request: ModelRequest) => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const reached = new Promise<ModelRequest>((resolve) => (arrive = resolve));
  const wait = (request: ModelRequest) => {
    arrive(request);
    return released;
  };
  return { ...reply, pause: { at, wait }, reached, release };
}
