/** Gathers one session's messages as its store is read: joins results to calls, and drops what was rewound. */
import type { PastMessage, PastToolCall } from '../../protocol/past-session.ts';
import { describeCall } from './tool-calls.ts';

export type Prompt = Extract<PastMessage, { role: 'user' }>;

export interface Presentation {
  /** The messages in a prompt that Band wrote, or undefined for any other prompt. */
  unwrap(prompt: string): Pick<Prompt, 'from' | 'text'>[] | undefined;
  /** Shortens a tool's input or output. */
  clip(text: string): string;
}

/** A message with all that came before it, so that going back to an earlier point costs nothing. */
interface Link {
  message: PastMessage;
  previous: Link | undefined;
}

export class Transcript {
  unreadable = 0;
  /** What set the work going. A slash command counts only if the model answered it. */
  firstPrompt: Prompt | undefined;
  private lastCommand: Prompt | undefined;
  private last: Link | undefined;
  private readonly marks = new Map<string, Link | undefined>();
  private readonly calls = new Map<string, PastToolCall>();
  private readonly withdrawn = new Set<PastMessage>();

  constructor(
    private readonly folder: string,
    private readonly presentation: Presentation,
    private readonly extent: 'first-prompt' | 'all',
  ) {}

  get isFull(): boolean {
    return this.extent === 'first-prompt' && this.firstPrompt !== undefined;
  }

  isFromBand(prompt: string): boolean {
    return this.presentation.unwrap(prompt) !== undefined;
  }

  prompt(text: string, at: number | null): void {
    for (const part of this.presentation.unwrap(text) ?? [{ from: null, text }]) {
      if (!part.text.trim()) continue;
      const message: Prompt = { role: 'user', ...part, at };
      this.firstPrompt ??= message;
      this.add(message);
    }
  }

  command(text: string, at: number | null): void {
    this.lastCommand = { role: 'user', from: null, text, at };
    this.add(this.lastCommand);
  }

  answer(text: string, at: number | null): void {
    if (text.trim()) this.add({ role: 'assistant', text, at });
  }

  call(id: string, name: string, input: unknown, at: number | null): void {
    const call: PastToolCall = {
      role: 'tool',
      ...describeCall(name, input, this.folder),
      input: this.presentation.clip(typeof input === 'string' ? input : JSON.stringify(input ?? {}, null, 2)),
      output: null,
      isError: false,
      at,
    };
    this.calls.set(id, call);
    this.add(call);
  }

  result(id: string, output: string, isError: boolean): void {
    const call = this.calls.get(id);
    if (call) Object.assign(call, { output: this.presentation.clip(output), isError });
  }

  /** For a call of which a better record has turned up. */
  withdraw(id: string): void {
    const call = this.calls.get(id);
    if (call) this.withdrawn.add(call);
  }

  /** Names the present point. */
  mark(id: string): void {
    this.marks.set(id, this.last);
  }

  /** Drops what came after a mark. One that was lost with a damaged record drops nothing. */
  rewindTo(id: string): void {
    if (this.marks.has(id)) this.last = this.marks.get(id);
  }

  messages(): PastMessage[] {
    const messages: PastMessage[] = [];
    for (let link = this.last; link; link = link.previous) {
      if (!this.withdrawn.has(link.message)) messages.push(link.message);
    }
    return messages.toReversed();
  }

  private add(message: PastMessage): void {
    if (message.role !== 'user') this.firstPrompt ??= this.lastCommand;
    this.last = { message, previous: this.last };
  }
}
