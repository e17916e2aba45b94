/** How Copilot, Oh My Pi and OpenCode differ within Chat Completions: their tools for each step, and their prompts. */
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { ModelRequest } from './request.ts';
import type { Action } from './steps.ts';

interface Call {
  name: string;
  input: object | string;
}

export interface Dialect {
  /** What the tool puts before the name of one of Band's tools. */
  roomPrefix: string;
  /** Captures the working folder from the prompts. */
  folder: RegExp;
  /** Matches the instructions or the latest input of a request for a summary. */
  compaction: RegExp;
  callFor(action: Exclude<Action, { kind: 'say' }>, request: ModelRequest): Call;
}

export const copilot: Dialect = {
  roomPrefix: 'band-',
  folder: /Current working directory: (.+)/,
  compaction: /Please create a detailed summary of the conversation so far/,
  callFor(action, request) {
    if (action.kind === 'raw') return action;
    if (action.kind === 'room') return { name: this.roomPrefix + action.name, input: action.input };
    if (action.kind === 'command') {
      // Wait for the command to end, as Claude Code does, instead of getting a handle after a few seconds.
      return { name: 'bash', input: { command: action.command, description: 'Run it', initial_wait: 120 } };
    }
    const path = resolve(request.folder ?? '', action.path);
    if (action.kind === 'read') return { name: 'view', input: { path } };
    if (action.kind === 'edit')
      return { name: 'edit', input: { path, old_str: action.oldText, new_str: action.newText } };
    // `create` refuses a file that exists, and makes no folders.
    mkdirSync(dirname(path), { recursive: true });
    return existsSync(path)
      ? { name: 'edit', input: { path, old_str: readFileSync(path, 'utf8'), new_str: action.content } }
      : { name: 'create', input: { path, file_text: action.content } };
  },
};

export const omp: Dialect = {
  roomPrefix: 'mcp__band_',
  folder: /current working directory: '(.+?)'\. /,
  compaction: /Summarize user–AI coding-assistant conversations/,
  callFor(action, request) {
    if (action.kind === 'raw') return action;
    // Each of its own tools takes the model's intent as `i`.
    const call = (name: string, input: object) => ({ name, input: { i: 'Following the script', ...input } });
    if (action.kind === 'room') return { name: this.roomPrefix + action.name, input: action.input };
    if (action.kind === 'command') return call('bash', { command: action.command });
    const path = resolve(request.folder ?? '', action.path);
    if (action.kind === 'read') return call('read', { path });
    if (action.kind === 'write') return call('write', { path, content: action.content });
    return call('edit', { path, old_string: action.oldText, new_string: action.newText });
  },
};

export const opencode: Dialect = {
  roomPrefix: 'band_',
  folder: /Working directory: (.+)/,
  compaction: /^You are a context summarization agent/,
  callFor(action, request) {
    if (action.kind === 'raw') return action;
    if (action.kind === 'room') return { name: this.roomPrefix + action.name, input: action.input };
    if (action.kind === 'command') return { name: 'bash', input: { command: action.command } };
    const filePath = resolve(request.folder ?? '', action.path);
    if (action.kind === 'read') return { name: 'read', input: { filePath } };
    if (action.kind === 'write') return { name: 'write', input: { filePath, content: action.content } };
    return { name: 'edit', input: { filePath, oldString: action.oldText, newString: action.newText } };
  },
};

/** A baseline of the benchmarks, which call its tools by their own names. */
export const cline: Dialect = {
  roomPrefix: 'band__',
  folder: /Working Directory: (.+)/,
  compaction: /^Summarize the provided coding session/,
  callFor(action) {
    if (action.kind !== 'raw') throw new Error(`Cline has no "${action.kind}" step. Use rawTool.`);
    return action;
  },
};
