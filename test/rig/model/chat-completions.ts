/** The OpenAI Chat Completions protocol, which each of Copilot, Oh My Pi and OpenCode speaks with its own tools. */
import type { Dialect } from './dialects.ts';
import { newId, textsOf, type Answer, type ModelRequest, type Protocol } from './request.ts';

export function chatCompletions(dialect: Dialect): Protocol {
  return {
    read: (body) => read(body, dialect),
    answer: (given) => answer(given, dialect),
    refuse: ({ status, message, type }) => ({
      status,
      body: { error: { type: type ?? 'invalid_request_error', code: type, message } },
    }),
  };
}

function read(body: any, dialect: Dialect): ModelRequest {
  const messages: any[] = body.messages;
  const textsFrom = (...roles: string[]) =>
    messages.filter((message) => roles.includes(message.role)).flatMap((message) => textsOf(message.content));
  const latestInput = messages
    .slice(messages.findLastIndex((message) => message.role === 'assistant') + 1)
    .filter((message) => message.role !== 'system')
    .flatMap((message) => textsOf(message.content))
    .join('\n');
  const instructions = textsFrom('system', 'developer').join('\n');
  const userTexts = textsFrom('user');
  const tools = (body.tools ?? []).map((tool: any) => {
    const name: string = (tool.function ?? tool.custom).name;
    return name.startsWith(dialect.roomPrefix) ? `mcp__band__${name.slice(dialect.roomPrefix.length)}` : name;
  });
  const isCompaction = dialect.compaction.test(`${instructions}\n${latestInput}`);
  return {
    protocol: 'chat-completions',
    purpose: isCompaction ? 'compaction' : tools.length === 0 ? 'chore' : 'turn',
    model: body.model,
    effort: body.reasoning_effort,
    folder: dialect.folder.exec([instructions, ...userTexts].join('\n'))?.[1],
    instructions,
    tools,
    userTexts,
    toolResults: messages
      .filter((message) => message.role === 'tool')
      .map((message) => textsOf(message.content).join('\n')),
    latestInput,
    body,
  };
}

async function answer(
  { request, actions, usage, sendData, streamText }: Answer,
  dialect: Dialect,
): Promise<void> {
  const heading = {
    id: newId('chatcmpl'),
    object: 'chat.completion.chunk',
    created: Math.floor(Date.now() / 1000),
    model: request.model,
  };
  const sendChunk = (fields: object) => sendData(JSON.stringify({ ...heading, ...fields }));
  const sendDelta = (delta: object, finish_reason: string | null = null) =>
    sendChunk({ choices: [{ index: 0, delta, finish_reason }] });

  sendDelta({ role: 'assistant', content: '' });
  let callCount = 0;
  for (const action of actions) {
    if (action.kind === 'say') {
      await streamText(action.text, (content) => sendDelta({ content }));
      continue;
    }
    const { name, input } = dialect.callFor(action, request);
    const call = { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
    sendDelta({ tool_calls: [{ index: callCount++, id: newId('call'), type: 'function', function: call }] });
  }
  sendDelta({}, callCount > 0 ? 'tool_calls' : 'stop');
  sendChunk({
    choices: [],
    usage: {
      prompt_tokens: usage.inputTokens,
      prompt_tokens_details: { cached_tokens: usage.cachedInputTokens },
      completion_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  });
  sendData('[DONE]');
}
