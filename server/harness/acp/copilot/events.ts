/** Follows Copilot's own events, which tell what ACP does not: tool names, each request's tokens, errors and notices. */
import * as z from 'zod';
import { warnLeftOut } from '../../added-servers.ts';
import type { McpServer } from '../../coding-agent.ts';
import type { Driver, LaunchOptions } from '../profile.ts';
import type { Turn } from '../turn.ts';

const count = z.number().default(0);
const event = <Type extends string, Data extends z.ZodRawShape>(
  type: Type,
  data: Data,
): z.ZodObject<{ type: z.ZodLiteral<Type>; data: z.ZodObject<Data> }> =>
  z.object({ type: z.literal(type), data: z.object(data) });

const Event = z.discriminatedUnion('type', [
  event('assistant.message_delta', { deltaContent: z.string() }),
  event('assistant.usage', {
    model: z.string().optional(),
    inputTokens: count,
    cacheReadTokens: count,
    outputTokens: count,
  }),
  event('tool.execution_start', { toolCallId: z.string(), toolName: z.string() }),
  event('session.error', { message: z.string(), statusCode: z.number().optional() }),
  event('session.compaction_complete', { success: z.boolean() }),
  event('session.mcp_server_status_changed', { serverName: z.string(), status: z.string() }),
]);

export function followEvents(
  options: LaunchOptions,
  servers: McpServer[],
): Pick<Driver, 'capabilities' | 'listeners' | 'isModelText'> {
  const unreported = new Set(servers.map(({ name }) => name));
  // Copilot sends each piece of the model's text as an event just before it sends it as a chunk.
  let modelText: string | undefined;

  function follow(params: unknown, turn: Turn | undefined): void {
    const heard = Event.safeParse(params).data;
    if (heard?.type === 'session.mcp_server_status_changed') {
      const { serverName, status } = heard.data;
      const cause = status === 'needs-auth' ? 'unauthorized' : status === 'failed' ? 'failed' : undefined;
      if (cause && unreported.delete(serverName)) warnLeftOut(options, serverName, cause);
    }
    if (!turn) return;
    if (heard?.type === 'assistant.message_delta') {
      modelText = heard.data.deltaContent;
    } else if (heard?.type === 'assistant.usage') {
      const { cacheReadTokens, ...usage } = heard.data;
      turn.meter.count({ ...usage, cachedInputTokens: cacheReadTokens });
      turn.modelError = undefined;
    } else if (heard?.type === 'tool.execution_start') {
      turn.activity.call(heard.data.toolCallId).details.name = heard.data.toolName;
    } else if (heard?.type === 'session.error') {
      turn.modelError = { message: heard.data.message, status: heard.data.statusCode };
    } else if (heard?.type === 'session.compaction_complete' && heard.data.success) {
      turn.events.push({ type: 'context-compacted' });
    }
  }

  return {
    capabilities: {
      _meta: { 'github.com/copilot': { events: Event.options.map(({ shape }) => shape.type.value) } },
    },
    listeners: { 'github.com/copilot/sessionEvent': follow },
    isModelText(text, _messageId, turn) {
      const [, level, message = ''] = (text !== modelText && /^(Info|Warning|Error): (.*)/s.exec(text)) || [];
      modelText = undefined;
      // A release without these events says so only here.
      if (level === 'Error') turn.modelError ??= { message };
      return level === undefined;
    },
  };
}
