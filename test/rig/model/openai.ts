/** The OpenAI Responses protocol, and Codex's tools for each step, both classic and in code mode. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { newId, textsOf, type Answer, type ModelRequest, type Protocol } from './request.ts';
import type { Action } from './steps.ts';

export const openai: Protocol = {
  read,
  answer,
  refuse: ({ status, message, type }) => ({
    status,
    body: { error: { type: type ?? 'invalid_request_error', code: type, message } },
  }),
};

function read(body: any): ModelRequest {
  const items: any[] = body.input;
  const textsFrom = (...roles: string[]) =>
    items.filter((item) => roles.includes(item.role)).flatMap((item) => textsOf(item.content));
  const isResult = (item: any) => item.type?.endsWith('_output');
  const isAnswer = (item: any) => item.role === 'assistant' || item.type?.endsWith('_call');
  const latestInput = items
    .slice(items.findLastIndex(isAnswer) + 1)
    .flatMap((item) => textsOf(isResult(item) ? item.output : item.content))
    .join('\n');
  const userTexts = textsFrom('user');
  const offered = [body, ...items.filter((item) => item.type === 'additional_tools')];
  return {
    protocol: 'openai',
    purpose: /CONTEXT CHECKPOINT COMPACTION/.test(latestInput) ? 'compaction' : 'turn',
    model: body.model,
    effort: body.reasoning?.effort,
    folder: [...userTexts.join('\n').matchAll(/<cwd>(.+?)<\/cwd>/g)].at(-1)?.[1],
    instructions: [...textsOf(body.instructions), ...textsFrom('system', 'developer')].join('\n'),
    tools: offered.flatMap((holder) => toolNames(holder.tools ?? [])),
    userTexts,
    toolResults: items.filter(isResult).map((item) => textsOf(item.output).join('\n')),
    latestInput,
    body,
  };
}

function toolNames(tools: any[]): string[] {
  return tools.flatMap((tool) => {
    if (tool.type !== 'namespace') return [tool.name ?? tool.type];
    return toolNames(tool.tools).map((name) => (tool.name === 'functions' ? name : `${tool.name}__${name}`));
  });
}

async function answer({ request, actions, usage, send, streamText }: Answer): Promise<void> {
  const id = newId('resp');
  send('response.created', { response: { id } });
  for (const [output_index, action] of actions.entries()) {
    if (action.kind !== 'say') {
      const item = { id: newId('fc'), call_id: newId('call'), ...callFor(action, request) };
      send('response.output_item.done', { output_index, item });
      continue;
    }
    const item = { id: newId('msg'), type: 'message', role: 'assistant' };
    send('response.output_item.added', { output_index, item: { ...item, content: [] } });
    await streamText(action.text, (delta) =>
      send('response.output_text.delta', { output_index, item_id: item.id, content_index: 0, delta }),
    );
    const content = [{ type: 'output_text', text: action.text }];
    send('response.output_item.done', { output_index, item: { ...item, content } });
  }
  send('response.completed', {
    response: {
      id,
      usage: {
        input_tokens: usage.inputTokens,
        input_tokens_details: { cached_tokens: usage.cachedInputTokens },
        output_tokens: usage.outputTokens,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: usage.inputTokens + usage.outputTokens,
      },
    },
  });
}

function callFor(action: Exclude<Action, { kind: 'say' }>, request: ModelRequest): object {
  switch (action.kind) {
    case 'room':
      return { ...call(action.name, action.input), namespace: 'mcp__band' };
    case 'raw':
      // The provider runs this tool itself, and only reports it.
      if (action.name === 'web_search_call')
        return { type: action.name, status: 'completed', action: action.input };
      return call(action.name, action.input);
    case 'read':
      return builtIn('exec_command', { cmd: `cat '${action.path.replaceAll("'", `'\\''`)}'` }, request);
    case 'command': {
      const escalation = (action.escalate ?? mayEscalate(request)) && {
        sandbox_permissions: 'require_escalated',
        justification: 'This command needs more than the sandbox allows.',
      };
      // Wait for the command to end, as Claude Code does, instead of getting a handle after ten seconds.
      return builtIn('exec_command', { cmd: action.command, yield_time_ms: 30_000, ...escalation }, request);
    }
    case 'write':
      return patch(`*** Add File: ${action.path}\n${prefixLines('+', action.content)}`, request);
    case 'edit':
      return patch(`*** Update File: ${action.path}\n@@\n${hunkFor(action, request)}`, request);
  }
}

function call(name: string, input: object | string): object {
  return typeof input === 'string'
    ? { type: 'custom_tool_call', name, input }
    : { type: 'function_call', name, arguments: JSON.stringify(input) };
}

/** In code mode the model reaches Codex's own tools only through JavaScript. */
function builtIn(name: string, input: object | string, request: ModelRequest): object {
  if (request.tools.includes(name) || !request.tools.includes('exec')) return call(name, input);
  const code = `text(await tools.${name}(${JSON.stringify(input)}));`;
  return call('exec', `// @exec: {"yield_time_ms": 120000}\n${code}`);
}

function patch(body: string, request: ModelRequest): object {
  return builtIn('apply_patch', `*** Begin Patch\n${body}*** End Patch\n`, request);
}

/** Codex explains how to escalate only when there is a sandbox and its policy lets the model ask. */
function mayEscalate(request: ModelRequest): boolean {
  const permissions = request.instructions.split('<permissions instructions>').at(-1) ?? '';
  return permissions.includes('require_escalated') && !permissions.includes('`danger-full-access`');
}

/** A patch replaces whole lines, so the edit is widened to the lines that it touches. */
function hunkFor(
  { path, oldText, newText }: Extract<Action, { kind: 'edit' }>,
  request: ModelRequest,
): string {
  const content = readFileSync(resolve(request.folder ?? '', path), 'utf8');
  const start = content.indexOf(oldText);
  if (start < 0) return prefixLines('-', oldText) + prefixLines('+', newText);
  const before = /[^\n]*$/.exec(content.slice(0, start))?.[0] ?? '';
  const after = oldText.endsWith('\n')
    ? ''
    : (/^[^\n]*\n?/.exec(content.slice(start + oldText.length))?.[0] ?? '');
  return prefixLines('-', before + oldText + after) + prefixLines('+', before + newText + after);
}

function prefixLines(prefix: string, text: string): string {
  const lines = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  return lines.map((line) => `${prefix}${line}\n`).join('');
}
