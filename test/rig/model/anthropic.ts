/** The Anthropic Messages protocol, and Claude Code's tools for each step. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { newId, textsOf, type Answer, type ModelRequest, type Protocol } from './request.ts';
import type { Action } from './steps.ts';

const errorTypes: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

export const anthropic: Protocol = {
  read,
  answer,
  refuse: ({ status, message, type }) => ({
    // Claude Code meets a 400 by asking again many times with fewer features, which would use up the script.
    status: status === 400 ? 500 : status,
    body: { type: 'error', error: { type: type ?? errorTypes[status] ?? 'api_error', message } },
  }),
};

function read(body: any): ModelRequest {
  const messages: any[] = body.messages;
  const textsFrom = (role: string) =>
    messages.filter((message) => message.role === role).flatMap((message) => textsOf(message.content));
  const latestInput = messages
    .slice(messages.findLastIndex((message) => message.role === 'assistant') + 1)
    .flatMap((message) => [...resultsOf(message), ...textsOf(message.content)])
    .join('\n');
  const instructions = [...textsOf(body.system), ...textsFrom('system')].join('\n');
  const userTexts = textsFrom('user');
  const tools: string[] = (body.tools ?? []).map((tool: any) => tool.name);
  const isCompaction = /Your task is to create a detailed summary of/.test(latestInput);
  const isChore = !(body.tools ?? []).some((tool: any) => tool.input_schema);
  return {
    protocol: 'anthropic',
    purpose: isCompaction ? 'compaction' : isChore ? 'chore' : 'turn',
    model: body.model,
    effort: body.output_config?.effort,
    folder: /Primary working directory: (.+)/.exec([instructions, ...userTexts].join('\n'))?.[1],
    instructions,
    tools,
    userTexts,
    toolResults: messages.flatMap(resultsOf),
    latestInput,
    body,
  };
}

function resultsOf(message: any): string[] {
  if (!Array.isArray(message.content)) return [];
  return message.content
    .filter((block: any) => block.type === 'tool_result')
    .map((block: any) => textsOf(block.content).join('\n'));
}

async function answer({ request, actions, usage, send, streamText }: Answer): Promise<void> {
  const blocks = actions.flatMap((action) => blocksFor(action, request));
  const inputUsage = {
    input_tokens: usage.inputTokens - usage.cachedInputTokens,
    cache_read_input_tokens: usage.cachedInputTokens,
    cache_creation_input_tokens: 0,
  };
  send('message_start', {
    message: {
      id: newId('msg'),
      type: 'message',
      role: 'assistant',
      model: request.model,
      content: [],
      stop_reason: null,
      usage: { ...inputUsage, output_tokens: 1 },
    },
  });
  for (const [index, block] of blocks.entries()) {
    const sendDelta = (delta: object) => send('content_block_delta', { index, delta });
    if ('text' in block) {
      send('content_block_start', { index, content_block: { type: 'text', text: '' } });
      await streamText(block.text, (text) => sendDelta({ type: 'text_delta', text }));
    } else {
      const call = { type: 'tool_use', id: newId('toolu'), name: block.name, input: {} };
      send('content_block_start', { index, content_block: call });
      sendDelta({ type: 'input_json_delta', partial_json: JSON.stringify(block.input) });
    }
    send('content_block_stop', { index });
  }
  send('message_delta', {
    delta: { stop_reason: blocks.some((block) => 'name' in block) ? 'tool_use' : 'end_turn' },
    usage: { ...inputUsage, output_tokens: usage.outputTokens },
  });
  send('message_stop', {});
}

type Block = { text: string } | { name: string; input: object | string };

function blocksFor(action: Action, request: ModelRequest): Block[] {
  if (action.kind === 'say') return [{ text: action.text }];
  if (action.kind === 'command') return [{ name: 'Bash', input: { command: action.command } }];
  if (action.kind === 'room') return [{ name: `mcp__band__${action.name}`, input: action.input }];
  if (action.kind === 'raw') return [{ name: action.name, input: action.input }];

  const file_path = resolve(request.folder ?? '', action.path);
  const reading = { name: 'Read', input: { file_path } };
  if (action.kind === 'read') return [reading];
  const change =
    action.kind === 'write'
      ? { name: 'Write', input: { file_path, content: action.content } }
      : { name: 'Edit', input: { file_path, old_string: action.oldText, new_string: action.newText } };
  // Claude Code refuses to change a file that it has not read.
  return existsSync(file_path) ? [reading, change] : [change];
}
