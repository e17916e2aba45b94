/** A model request in the same form for every vendor, and what a vendor's protocol must provide. */
import type { Action, Reply, Usage } from './steps.ts';

export interface ModelRequest {
  protocol: 'anthropic' | 'openai' | 'chat-completions';
  /** The model answers a tool's own chores by itself; only a `turn` takes a step. */
  purpose: 'turn' | 'compaction' | 'chore';
  model: string;
  effort?: string;
  /** The folder that the coding tool says it works in. */
  folder?: string;
  /** All system and developer text. */
  instructions: string;
  /** The tools on offer. Band's read `mcp__band__<name>` for every coding tool. */
  tools: string[];
  /** Every user text in the conversation, oldest first, with the coding tool's own additions. */
  userTexts: string[];
  /** Every tool result in the conversation, oldest first. */
  toolResults: string[];
  /** All that came after the model's last answer, joined: prompts, tool results and reminders. */
  latestInput: string;
  /** The JSON as it arrived. */
  body: any;
}

export interface Answer {
  request: ModelRequest;
  actions: Action[];
  usage: Usage;
  send: (type: string, fields: object) => void;
  /** Sends an event that has no type. */
  sendData: (data: string) => void;
  /** Passes text on in two pieces, pausing between them if the script says so. */
  streamText: (text: string, sendPiece: (piece: string) => void) => Promise<void>;
}

export interface Protocol {
  read(body: any): ModelRequest;
  answer(answer: Answer): Promise<void>;
  refuse(failure: NonNullable<Reply['failure']>): { status: number; body: object };
}

/** Every protocol gives content as a string or as blocks. */
export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  if (!Array.isArray(content)) return [];
  return content.flatMap((block) => (typeof block.text === 'string' ? [block.text] : []));
}

export function newId(prefix: string): string {
  return `${prefix}_${crypto.randomUUID().replaceAll('-', '')}`;
}
