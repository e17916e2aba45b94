/** Describes Codex's tool items as Band's `tool-use` and `tool-result` events. */
import path from 'node:path';
import * as z from 'zod';
import type { AgentEvent } from '../coding-agent.ts';
import { toolServerName } from '../tool-server.ts';
import type { Item } from './messages.ts';
import { onlyLooks } from './only-looks.ts';
import { unwrapShell } from './shell-command.ts';
import { webFetchName } from './web-fetch.ts';
import { webSearchName } from './web-search.ts';

export type ToolUse = Omit<Extract<AgentEvent, { type: 'tool-use' }>, 'type' | 'id'>;
type ToolResult = Omit<Extract<AgentEvent, { type: 'tool-result' }>, 'type' | 'id'>;

const WebInput = z.object({ url: z.string().optional(), query: z.string().optional() }).catch({});

/** Undefined for an item that is no tool call. */
export function toolUseOf(item: Item, folder: string): ToolUse | undefined {
  const shown = (file: string): string => {
    const relative = path.relative(folder, path.resolve(folder, file));
    return relative.split(path.sep)[0] === '..' ? file : relative;
  };
  switch (item.type) {
    case 'commandExecution': {
      // Codex reads and searches with shell commands, and says when it recognises one as just that.
      const command = unwrapShell(item.command);
      const call = { name: 'exec_command', summary: command, input: { command } };
      const actions = item.commandActions;
      const isRecognised = actions.every(({ type }) => ['read', 'search', 'listFiles'].includes(type));
      if (actions.length === 0 || !isRecognised || !onlyLooks(command)) return { ...call, kind: 'command' };
      const files = actions.flatMap((action) =>
        action.type === 'read' && action.path ? shown(action.path) : [],
      );
      if (files.length < actions.length) return { ...call, kind: 'search' };
      return { ...call, kind: 'read', summary: files.join(', ') };
    }
    case 'fileChange': {
      const summary = item.changes.map((change) => shown(change.path)).join(', ');
      return { kind: 'edit', name: 'apply_patch', summary, input: { changes: item.changes } };
    }
    case 'mcpToolCall': {
      const call = { name: item.tool, summary: item.tool, input: item.arguments };
      if (item.server !== toolServerName) {
        return {
          ...call,
          kind: 'other',
          name: `mcp__${item.server}__${item.tool}`,
          summary: `${item.server}: ${item.tool}`,
        };
      }
      if (item.tool !== webFetchName && item.tool !== webSearchName) return { ...call, kind: 'room' };
      const { url, query } = WebInput.parse(item.arguments);
      return { ...call, kind: 'web', summary: url ?? query ?? item.tool };
    }
    case 'webSearch':
      return {
        kind: 'web',
        name: 'web_search',
        summary: item.query || 'the web',
        input: { query: item.query },
      };
    case 'imageView':
      return {
        kind: 'read',
        name: 'view_image',
        summary: shown(item.path ?? ''),
        input: { path: item.path },
      };
    case 'imageGeneration':
    case 'sleep':
      return {
        kind: 'other',
        name: item.type,
        summary: item.type === 'sleep' ? 'wait' : 'make an image',
        input: {},
      };
    default:
      return undefined;
  }
}

export function toolResultOf(item: Item): ToolResult {
  if (item.status === 'declined') return { output: 'Denied.', isError: true };
  const isError = item.status === 'failed';
  switch (item.type) {
    case 'commandExecution':
      return { output: item.aggregatedOutput ?? '', isError: isError || Boolean(item.exitCode) };
    case 'fileChange':
      return { output: isError ? 'The patch could not be applied.' : 'Applied.', isError };
    case 'mcpToolCall': {
      const texts = item.result?.content.flatMap((block) => block.text ?? []) ?? [];
      return { output: item.error?.message ?? texts.join('\n'), isError };
    }
    default:
      return { output: '', isError };
  }
}
