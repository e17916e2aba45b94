/**
 * Turns the records of a Codex rollout into messages. Most things are recorded twice: as the model saw them
 * (response items), and as a person was shown them (events).
 */
import * as z from 'zod';
import { parseJson } from '../../storage/json.ts';
import { Content, Flag, Moment, OptionalText } from './fields.ts';
import type { Transcript } from './transcript.ts';

const item = z.object({ id: z.string(), status: OptionalText });
const Item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('UserMessage'), content: Content }),
  item.extend({
    type: z.literal('CommandExecution'),
    command: z.array(z.string()),
    aggregated_output: Content,
    exit_code: z.number().catch(0),
  }),
  item.extend({
    type: z.literal('FileChange'),
    changes: z.record(z.string(), z.unknown()),
    stdout: Content,
    stderr: Content,
  }),
  item.extend({
    type: z.literal('McpToolCall'),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown().optional(),
    result: z.object({ content: Content, isError: Flag }).optional().catch(undefined),
    error: z.object({ message: Content }).optional().catch(undefined),
  }),
]);
type ToolItem = Exclude<z.infer<typeof Item>, { type: 'UserMessage' }>;

const call = z.object({ call_id: z.string(), name: z.string(), namespace: OptionalText });
const Entry = z.object({
  timestamp: Moment,
  payload: z.discriminatedUnion('type', [
    z.object({ type: z.literal('message'), role: z.string(), content: Content }),
    call.extend({ type: z.literal('function_call'), arguments: z.string() }),
    call.extend({ type: z.literal('custom_tool_call'), input: z.string() }),
    z.object({
      type: z.literal(['function_call_output', 'custom_tool_call_output']),
      call_id: z.string(),
      output: Content,
    }),
    z.object({ type: z.literal('web_search_call'), action: z.unknown().optional() }),
    z.object({ type: z.literal('item_completed'), item: Item }),
    /** Older versions have this in place of a `UserMessage` item. */
    z.object({ type: z.literal('user_message'), message: z.string() }),
  ]),
});

export class RolloutReader {
  /** The script, in code mode, whose output has not come yet. */
  private runningScript: string | undefined;
  private searches = 0;

  constructor(private readonly transcript: Transcript) {}

  take(record: unknown): void {
    const entry = Entry.safeParse(record).data;
    if (!entry) return;
    const { transcript } = this;
    const { payload, timestamp: at } = entry;
    switch (payload.type) {
      case 'message':
        if (payload.role === 'assistant') transcript.answer(payload.content, at);
        // Codex adds context in the user's role too, so only events tell a prompt. Some of Band's have no event.
        else if (payload.role === 'user' && transcript.isFromBand(payload.content))
          transcript.prompt(payload.content, at);
        return;
      case 'user_message':
        return this.takePrompt(payload.message, at);
      case 'item_completed':
        if (payload.item.type === 'UserMessage') return this.takePrompt(payload.item.content, at);
        return this.takeToolItem(payload.item, at);
      case 'function_call': {
        const { namespace, name, arguments: text } = payload;
        const fullName = namespace?.startsWith('mcp__') ? `${namespace}__${name}` : name;
        return transcript.call(payload.call_id, fullName, parseJson(text) ?? text, at);
      }
      case 'custom_tool_call':
        if (payload.name === 'exec') this.runningScript = payload.call_id;
        return transcript.call(payload.call_id, payload.name, payload.input, at);
      case 'web_search_call': {
        const id = `search ${++this.searches}`;
        transcript.call(id, 'web_search', payload.action, at);
        return transcript.result(id, '', false);
      }
      default: {
        if (payload.call_id === this.runningScript) this.runningScript = undefined;
        const exitCode = /^(?:Process exited with code|Exit code:) (\d+)$/m.exec(payload.output)?.[1];
        const failed = Number(exitCode) > 0 || payload.output.startsWith('Script failed');
        return transcript.result(payload.call_id, payload.output, failed);
      }
    }
  }

  private takePrompt(text: string, at: number | null): void {
    if (!this.transcript.isFromBand(text)) this.transcript.prompt(text, at);
  }

  /** An item says plainly what the model's own call, or its script, did, and so takes its place. */
  private takeToolItem(toolItem: ToolItem, at: number | null): void {
    const { name, input, output, failed } = describe(toolItem);
    const id = `item ${toolItem.id}`;
    this.transcript.withdraw(toolItem.id);
    if (this.runningScript) this.transcript.withdraw(this.runningScript);
    this.transcript.call(id, name, input, at);
    this.transcript.result(id, output, failed || ['failed', 'declined'].includes(toolItem.status ?? ''));
  }
}

function describe(toolItem: ToolItem): { name: string; input: unknown; output: string; failed: boolean } {
  switch (toolItem.type) {
    case 'CommandExecution': {
      const { command, aggregated_output: output, exit_code: code } = toolItem;
      return { name: 'exec_command', input: { command }, output, failed: code !== 0 };
    }
    case 'FileChange': {
      const { changes, stdout, stderr } = toolItem;
      const input = { path: Object.keys(changes), changes: Object.values(changes) };
      return { name: 'apply_patch', input, output: stdout + stderr, failed: false };
    }
    default: {
      const { server, tool, result, error } = toolItem;
      return {
        name: `mcp__${server}__${tool}`,
        input: toolItem.arguments,
        output: error?.message ?? result?.content ?? '',
        failed: result?.isError ?? false,
      };
    }
  }
}
