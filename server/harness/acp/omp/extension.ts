/**
 * The extension that Band loads into Oh My Pi, and Band's end of it. Oh My Pi's own approval forms name neither the
 * call nor its input, its reads never ask, and a project's settings can silence the rest. So the extension puts each
 * call to Band first. It also reports each model request, since ACP calls a failed one a normal end, and holds
 * the next one until Band has weighed the last.
 */
import type { CreateElicitationResponse } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Driver } from '../profile.ts';
import type { Form } from '../questions.ts';
import type { Turn } from '../turn.ts';

/** A text field's placeholder, which no tool of the model's can set. */
const channel = 'band-extension';
const allowed = 'allow';

/** A form is the only way from an extension to an ACP client. A call that gets no answer is blocked. */
export const extensionSource = `export default function (omp) {
  const tell = (context, report) => context.ui.input(JSON.stringify(report), '${channel}');
  omp.on('tool_call', async ({ toolCallId, toolName, input }, context) => {
    const answer = await tell(context, { type: 'call', toolCallId, toolName, input });
    if (answer !== '${allowed}') return { block: true, reason: answer ?? 'Band did not answer.' };
  });
  omp.on('message_end', async ({ message }, context) => {
    const { role, provider, model, usage, stopReason, errorMessage, errorStatus } = message;
    if (role !== 'assistant') return;
    await tell(context, { type: 'request', provider, model, usage, stopReason, errorMessage, errorStatus });
  });
  omp.on('context', async (_event, context) => void (await tell(context, { type: 'asking' })));
  omp.on('session_compact', async (_event, context) => void (await tell(context, { type: 'compacted' })));
}
`;

const Report = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), toolCallId: z.string(), toolName: z.string(), input: z.unknown() }),
  z.object({
    type: z.literal('request'),
    provider: z.string(),
    model: z.string(),
    usage: z.object({
      input: z.number(),
      output: z.number(),
      cacheRead: z.number(),
      cacheWrite: z.number(),
      cost: z.object({ total: z.number() }),
    }),
    stopReason: z.string(),
    errorMessage: z.string().optional(),
    errorStatus: z.number().optional(),
  }),
  z.object({ type: z.literal('asking') }),
  z.object({ type: z.literal('compacted') }),
]);
type Report = z.infer<typeof Report>;

/** These change nothing but the conversation. */
const harmlessTools = ['ask', 'todo', 'think', 'checkpoint', 'rewind', 'context_notes', 'new_context'];

export function followExtension(): Pick<Driver, 'answerForm' | 'isModelText'> {
  /** The tool's name for each call that Band has let through and Oh My Pi may still ask about. */
  const passed = new WeakMap<Turn, Map<string, string>>();

  async function judge(report: Extract<Report, { type: 'call' }>, turn: Turn): Promise<string> {
    const { toolCallId, toolName, input } = report;
    const call = turn.activity.call(toolCallId);
    call.details.name = toolName;
    turn.activity.update({ toolCallId, rawInput: input });
    if (!harmlessTools.includes(toolName)) {
      const decision = await turn.approvals.decide(call, await call.described);
      if (!decision.allow) return `Denied: ${decision.reason}`;
    }
    passed.set(turn, (passed.get(turn) ?? new Map<string, string>()).set(toolCallId, toolName));
    return allowed;
  }

  async function hear(message: string, turn: Turn): Promise<string> {
    const report = Report.parse(JSON.parse(message));
    if (report.type === 'call') return judge(report, turn);
    if (report.type === 'compacted') turn.events.push({ type: 'context-compacted' });
    else if (report.type === 'asking') await turn.admitsRequest();
    else count(report, turn);
    return '';
  }

  /** Oh My Pi's own form, for a write, an edit or an MCP call. */
  async function approve(form: Form, tool: string, turn: Turn): Promise<string> {
    if (turn.activity.running.some(({ id }) => passed.get(turn)?.get(id) === tool)) return 'Approve';
    const decision = await turn.approvals.ask({ kind: 'other', tool, detail: form.message });
    return decision.allow ? 'Approve' : 'Deny';
  }

  return {
    answerForm(form, turn) {
      const field = form.fields.value;
      if (!turn || !field) return undefined;
      if (field.description === channel) return hear(form.message, turn).then(accept);
      const tool = field.enum?.includes('Approve') && /^Allow tool: (.+)/.exec(form.message)?.[1];
      return tool ? approve(form, tool, turn).then(accept) : undefined;
    },
    isModelText: (text, _messageId, turn) => text !== turn.modelError?.message,
  };
}

function count(report: Extract<Report, { type: 'request' }>, turn: Turn): void {
  const { provider, model, usage, stopReason, errorMessage = 'No reason was given', errorStatus } = report;
  turn.meter.count({
    model: `${provider}/${model}`,
    inputTokens: usage.input + usage.cacheRead + usage.cacheWrite,
    cachedInputTokens: usage.cacheRead,
    outputTokens: usage.output,
    costUsd: usage.cost.total,
  });
  turn.modelError = stopReason === 'error' ? { message: errorMessage, status: errorStatus } : undefined;
}

function accept(value: string): CreateElicitationResponse {
  return { action: 'accept', content: { value } };
}
